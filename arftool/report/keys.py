"""The key along the foot of a picture."""

from collections.abc import Callable
from typing import Any

from matplotlib.lines import Line2D

from arftool.report import fonts, theme
from arftool.report.picture import Picture
from arftool.report.trees.layout import Rectangle

KEY_HEIGHT = 16.0
GAP = 14.0
SWATCH = 14.0
SCALE_STEPS = 12
SCALE_STEP = 4.5


class Key:
    """Collects entries, and draws them centred on one line."""

    def __init__(self, picture: Picture, bottom: float | None = None) -> None:
        self.picture = picture
        self.middle = (bottom or picture.height) - 5.5
        self.entries: list[tuple[float, Callable[[float], None], str]] = []

    def scale(self, label: str, low: str, high: str, start: float = 0.0) -> None:
        """The response's scale, from position `start` to its darkest."""
        before = fonts.width(low, theme.SMALLEST) + 3
        after = before + SCALE_STEPS * SCALE_STEP + 3

        def draw(x: float) -> None:
            steps = range(SCALE_STEPS)
            cells = [self._swatch(x + before + i * SCALE_STEP, SCALE_STEP) for i in steps]
            shades = [theme.shade(start + (1 - start) * i / steps[-1]) for i in steps]
            self.picture.boxes(cells, shades, edgecolors=shades, linewidths=0.2)
            self._write(x, low)
            self._write(x + after, high)

        self.entries.append((0, lambda x: None, f"{label}:"))
        self.entries.append((after + fonts.width(high, theme.SMALLEST), draw, ""))

    def outline(self, label: str, fill: str = "none") -> None:
        self.patch(label, fill, edgecolors=theme.ACCENT, linewidths=1.3)

    def patch(self, label: str, fill: str, **style: Any) -> None:
        def draw(x: float) -> None:
            self.picture.boxes([self._swatch(x, SWATCH)], fill, **style)

        self.entries.append((SWATCH + 4, draw, label))

    def mark(self, label: str, **style: Any) -> None:
        """A marker or a line, styled as for `Axes.plot`."""
        spots = [3.0] if "marker" in style else [0.0, SWATCH]

        def draw(x: float) -> None:
            xs, ys = [x + spot for spot in spots], [self.middle] * len(spots)
            line = Line2D(xs, ys, transform=self.picture.points, **style)
            self.picture.figure.add_artist(line)

        self.entries.append((max(spots) + 5, draw, label))

    def draw(self) -> None:
        room = self.picture.width - sum(width + GAP for width, _, _ in self.entries)
        labels = [label for _, _, label in self.entries]
        # Short labels are kept whole, and long ones share the room that is left.
        for done, index in enumerate(sorted(range(len(labels)), key=lambda i: len(labels[i]))):
            share = room / (len(labels) - done)
            labels[index] = fonts.wrapped(labels[index], theme.SMALLEST, share, most=1)
            room -= fonts.width(labels[index], theme.SMALLEST)
        x = (room + GAP) / 2
        for (width, draw, _), label in zip(self.entries, labels, strict=True):
            draw(x)
            self._write(x + width, label)
            x += width + fonts.width(label, theme.SMALLEST) + (GAP if width else 5)

    def _swatch(self, x: float, width: float) -> Rectangle:
        return Rectangle(x, self.middle - 3.5, width, 7)

    def _write(self, x: float, text: str) -> None:
        self.picture.write(x, self.middle + 2.3, text, color=theme.MUTED)
