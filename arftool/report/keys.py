"""The key along the foot of a picture."""

from collections.abc import Callable

from arftool.report import fonts, theme
from arftool.report.picture import Pen, Picture
from arftool.report.trees.layout import Rectangle

KEY_HEIGHT = 16.0
SCALE_STEPS = 10
OUTLINE = Pen(theme.ACCENT, 1.3)
_SAMPLE, _PAD, _GAP = 21.0, 3.5, 9.0
"""The width of an entry's sample, the space after it, and that before the next."""


class Key:
    """Collects entries, which must fit on one line. Each draws its sample in a given place."""

    def __init__(self, picture: Picture, bottom: float | None = None) -> None:
        self.picture, self.bottom = picture, bottom or picture.height
        self.entries: list[tuple[Callable[[Rectangle], None] | None, str]] = []

    def scale(self, label: str, low: str, high: str, start: float = 0.0) -> None:
        """The response's scale, from position `start` to its darkest."""

        def sample(at: Rectangle) -> None:
            for step in range(SCALE_STEPS):
                gone = at.width * step / SCALE_STEPS
                rest = Rectangle(at.left + gone, at.top, at.width - gone, at.height)
                shade = theme.shade(start + (1 - start) * step / (SCALE_STEPS - 1))
                self.picture.area(rest.corners, shade)

        self.entries += [(None, f"{label}: {low}"), (sample, high)]

    def patch(self, label: str, fill: str | None, pen: Pen | None = None) -> None:
        self.entries.append((lambda at: self.picture.area(at.corners, fill, pen), label))

    def mark(self, label: str, pen: Pen) -> None:
        """A line, a marker or both."""

        def sample(at: Rectangle) -> None:
            ends = [(at.left, at.centre[1]), (at.right, at.centre[1])]
            self.picture.draw(ends, pen._replace(marker=""))
            self.picture.draw([at.centre], pen)

        self.entries.append((sample, label))

    def draw(self) -> None:
        size, labels = theme.SMALLEST, [label for _, label in self.entries]
        room = self.picture.width - sum(_GAP + (_SAMPLE + _PAD) * bool(x) for x, _ in self.entries)
        # Short labels are kept whole, and long ones share the room that is left.
        for done, index in enumerate(sorted(range(len(labels)), key=lambda i: len(labels[i]))):
            labels[index] = fonts.wrapped(labels[index], size, room / (len(labels) - done), most=1)
            room -= fonts.width(labels[index], size)
        x = (room + _GAP) / 2
        for (sample, _), label in zip(self.entries, labels, strict=True):
            if sample:
                sample(Rectangle(x, self.bottom - 8, _SAMPLE, 5))
                x += _SAMPLE + _PAD
            self.picture.write(x, self.bottom - 3.2, label, colour=theme.MUTED)
            x += fonts.width(label, size) + (_GAP if sample else _PAD)
