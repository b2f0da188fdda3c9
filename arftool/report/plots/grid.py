"""Panels that share their axes, with every label measured before it is given room."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, log

from matplotlib.axes import Axes

from arftool.outcomes import Terms
from arftool.report import fonts, theme
from arftool.report.keys import KEY_HEIGHT
from arftool.report.picture import Picture
from arftool.report.plots.scale import PLAIN, Scale, Ticks, round_ticks
from arftool.report.trees.layout import Rectangle

GAP = 12.0
LINE = theme.SMALLEST * theme.LEADING
LABEL_LINE = theme.SMALL * theme.LEADING
WIDEST_TICK = 78.0
MOST_HEIGHT = 580.0


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: Ticks
    limits: tuple[float, float] = (0.0, 1.0)
    slotted: bool = False
    logarithmic: bool = False

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        ends = (min(max(value, self.limits[0]), self.limits[1]), *self.limits)
        value, low, high = map(log, ends) if self.logarithmic else ends
        return (value - low) / (high - low)

    @classmethod
    def of_effects(cls, label: str, values: Sequence[float], terms: Terms) -> "Axis":
        """An axis that takes in no effect, and is logarithmic for ratios. Those go out to 50."""
        if not terms.ratio:
            return cls.spanning(label, min(*values, 0), max(*values, 0), replace(terms, suffix=""))
        low, high = max(min(*values, 1), 0.02) / 1.08, min(max(*values, 1), 50) * 1.08
        for steps in (
            (1, 1.1, 1.25, 1.5, 2, 3, 5, 7, 8, 9),
            (1, 1.5, 2, 3, 5, 7),
            (1, 2, 5),
            (1, 3),
            (1,),
        ):
            marks = [
                x
                for power in (0.01, 0.1, 1, 10)
                for step in steps
                if low <= (x := step * power) <= high
            ]
            if len(marks) <= 6:
                break
        return cls(label, [(mark, f"{mark:g}") for mark in marks], (low, high), logarithmic=True)

    @classmethod
    def of(cls, scale: Scale) -> "Axis":
        return cls(scale.label, scale.ticks, slotted=scale.slotted)

    @classmethod
    def spanning(
        cls, label: str, low: float, high: float, terms: Terms = PLAIN, floored: bool = False
    ) -> "Axis":
        """An axis of figures in these `terms`. If `floored`, it starts where such figures do."""
        low = terms.floor if floored and terms.floor is not None else low
        margin = (high - low) * 0.04 or abs(high) * 0.04 or 0.04
        limits = (low - margin, high + margin)
        return cls(label, round_ticks(*limits, 6, terms), limits)


@dataclass(frozen=True)
class Title:
    """A panel's heading, and lines of figures under it."""

    names: Sequence[str] = ()
    notes: Sequence[str] = ()
    marked: bool = False
    """The first note is about a subset."""


def grid(
    width: float,
    height: float,
    xs: Sequence[Axis],
    y: Axis,
    titles: Sequence[Title] = (Title(),),
    columns: int = 1,
    keyed: bool = True,
) -> tuple[Picture, list[Axes]]:
    """A picture with a panel at most `height` high for each title, filled row by row.

    `xs` has an axis for each panel, or one that all share and that is labelled once.
    """
    rows, shared = ceil(len(titles) / columns), len(xs) == 1
    tick_room = _widest([text for _, text in _y_ticks(y, height, WIDEST_TICK)]) + 0.1
    y_label = fonts.wrap(y.label, theme.SMALL, min(0.95 * height * rows, MOST_HEIGHT / 2), 3)
    left = len(y_label) * LABEL_LINE + tick_room + 10
    panel = (width - left - GAP / 2) / columns - GAP * (columns - 1) / columns
    x_ticks = [_x_ticks(x, panel) for x in xs] * (len(titles) if shared else 1)
    x_labels = [fonts.wrap(x.label, theme.SMALL, width - left if shared else panel, 2) for x in xs]
    headings = [_heading(title, panel, 1 if rows > 3 else 2) for title in titles]
    above = max(map(len, headings)) * LINE + 5
    belows = [
        max(room for _, _, room in x_ticks[row * columns : (row + 1) * columns])
        + max(map(len, x_labels)) * LABEL_LINE
        + 4
        if not shared or row == rows - 1
        else 6.0
        for row in range(rows)
    ]
    fixed = rows * above + sum(belows) + (KEY_HEIGHT if keyed else 0)
    height = min(height, (MOST_HEIGHT - fixed) / rows)

    picture, panels = Picture(width, fixed + rows * height), []
    y_ticks = _y_ticks(y, height, tick_room)
    for index, (heading, (ticks, rotation, room)) in enumerate(zip(headings, x_ticks, strict=True)):
        row, column = divmod(index, columns)
        top = above + row * (above + height) + sum(belows[:row])
        area = Rectangle(left + column * (panel + GAP), top, panel, height)
        axes = picture.axes(area)
        if y.logarithmic:
            axes.set_yscale("log")
            axes.minorticks_off()
        axes.set_xticks(*labelled(ticks, not shared or row == rows - 1), rotation=rotation)
        axes.set_yticks(*labelled(y_ticks, column == 0))
        axes.set(xlim=xs[0 if shared else index].limits, ylim=y.limits)
        panels.append(axes)
        for line, (text, bold, colour) in enumerate(heading, 1 - len(heading)):
            picture.write(area.left, area.top - 5 + line * LINE, text, bold=bold, color=colour)
        if not shared:
            _x_label(picture, area.centre[0], area.bottom + room, x_labels[index])
    if shared:
        _x_label(picture, (left + width - GAP / 2) / 2, area.bottom + room, x_labels[0])
    _y_label(picture, (above + area.bottom) / 2, y_label)
    return picture, panels


def stacked_ticks(axis: Axis, length: float, room: float, most: int = 1) -> Ticks:
    """Labels at right angles to their axis, at most `room` long. One that would touch is blank."""
    ticks, last = [], -LINE
    for at, text in axis.ticks:
        clear = (place := length * axis.share(at)) - last >= theme.SMALLEST
        ticks.append((at, fonts.wrapped(text, theme.SMALLEST, room, most) if clear else ""))
        last = place if clear else last
    return ticks


def _y_ticks(axis: Axis, height: float, room: float) -> Ticks:
    lines = int(height / len(axis.ticks) / LINE) if axis.slotted else 1
    return stacked_ticks(axis, height, room, max(1, min(3, lines)))


def labelled(ticks: Ticks, shown: bool) -> tuple[list[float], list[str]]:
    return [at for at, _ in ticks], [text if shown else "" for _, text in ticks]


def _widest(texts: list[str]) -> float:
    lines = [line for text in texts for line in text.split("\n")]
    return max((fonts.width(line, theme.SMALLEST) for line in lines), default=0.0)


def _x_ticks(axis: Axis, width: float) -> tuple[Ticks, int, float]:
    """Labels that do not touch, their rotation, and the height that they take."""
    if not axis.slotted:
        kept: Ticks = []
        end = -GAP / 2 - 2
        for at, text in axis.ticks:
            centre, half = width * axis.share(at), fonts.width(text, theme.SMALLEST) / 2
            clear = centre - half > end + 3 and centre + half < width + GAP / 2 - 1
            kept.append((at, text if clear else ""))
            end = centre + half if clear else end
        return kept, 0, LINE + 6
    slot = width / len(axis.ticks) - 2
    words = [word for _, text in axis.ticks for word in fonts.printable(text).split()]
    if _widest(words) <= slot or slot > 55:
        ticks = [(at, fonts.wrapped(text, theme.SMALLEST, slot, 3)) for at, text in axis.ticks]
        return ticks, 0, LINE * max(text.count("\n") + 1 for _, text in ticks) + 6
    ticks = stacked_ticks(axis, width, WIDEST_TICK, 2 if slot > 2 * LINE else 1)
    return ticks, 90, _widest([text for _, text in ticks]) + 8


def _heading(title: Title, width: float, most: int) -> list[tuple[str, bool, str]]:
    texts = [(text, True, theme.INK) for text in title.names]
    for index, note in enumerate(title.notes):
        texts.append((note, False, theme.ACCENT if title.marked and not index else theme.MUTED))
    return [
        (line, bold, colour)
        for text, bold, colour in texts
        for line in fonts.wrap(text, theme.SMALLEST, width, most, bold)
    ]


def _x_label(picture: Picture, centre: float, top: float, lines: list[str]) -> None:
    for index, line in enumerate(lines):
        picture.write(centre, top + (index + 0.9) * LABEL_LINE, line, theme.SMALL, ha="center")


def _y_label(picture: Picture, centre: float, lines: list[str]) -> None:
    style = {"ha": "center", "rotation": 90, "rotation_mode": "anchor"}
    for index, line in enumerate(lines):
        picture.write((index + 0.8) * LABEL_LINE, centre, line, theme.SMALL, False, **style)
