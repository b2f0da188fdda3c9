"""The key along the foot of a picture."""

from typing import Any

from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from arftool.report import fonts, theme
from arftool.report.picture import Picture

KEY_HEIGHT = 16.0
SCALE_STEPS = 10
_HANDLE, _PAD, _GAP = 3.0, 0.5, 1.0
"""An entry's sample, the space after it, and that before the next, in sizes of the type."""


class Key:
    """Collects the entries of a matplotlib legend, which must fit on one line."""

    def __init__(self, picture: Picture, bottom: float | None = None) -> None:
        self.picture, self.bottom = picture, bottom or picture.height
        self.entries: list[tuple[Any, str]] = []

    def scale(self, label: str, low: str, high: str, start: float = 0.0) -> None:
        """The response's scale, from position `start` to its darkest."""
        steps = (start + (1 - start) * step / (SCALE_STEPS - 1) for step in range(SCALE_STEPS))
        shades = tuple(Patch(color=theme.shade(step), linewidth=0.2) for step in steps)
        self.entries += [(Patch(visible=False), f"{label}: {low}"), (shades, high)]

    def outline(self, label: str, fill: str = "none") -> None:
        self.patch(label, fill, edgecolor=theme.ACCENT, linewidth=1.3)

    def patch(self, label: str, fill: str, **style: Any) -> None:
        self.entries.append((Patch(facecolor=fill, **style), label))

    def mark(self, label: str, **style: Any) -> None:
        """A marker or a line, styled as for `Axes.plot`."""
        style = {"linestyle": ""} | style if "marker" in style else style
        self.entries.append((Line2D([], [], **style), label))

    def draw(self) -> None:
        size, labels = theme.SMALLEST, [label for _, label in self.entries]
        room = self.picture.width - len(labels) * size * (_HANDLE + _PAD + _GAP)
        # Short labels are kept whole, and long ones share the room that is left.
        for done, index in enumerate(sorted(range(len(labels)), key=lambda i: len(labels[i]))):
            labels[index] = fonts.wrapped(labels[index], size, room / (len(labels) - done), most=1)
            room -= fonts.width(labels[index], size)
        self.picture.figure.legend(
            [handle for handle, _ in self.entries],
            labels,
            loc="center",
            bbox_to_anchor=(self.picture.width / 2, self.bottom - 5.5),
            bbox_transform=self.picture.points,
            ncols=len(labels),
            handler_map={tuple: HandlerTuple(ndivide=None, pad=0)},
            fontsize=size,
            labelcolor=theme.MUTED,
            frameon=False,
            handlelength=_HANDLE,
            handletextpad=_PAD,
            columnspacing=_GAP,
        )
