"""Panels that share their axes, with every label measured before it is given room."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from matplotlib.axes import Axes

from arftool.report import fonts, theme
from arftool.report.keys import KEY_HEIGHT
from arftool.report.picture import Picture
from arftool.report.plots.scale import Scale, Ticks, round_ticks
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

    @classmethod
    def of(cls, scale: Scale) -> "Axis":
        return cls(scale.label, scale.ticks, slotted=scale.slotted)

    @classmethod
    def spanning(cls, label: str, low: float, high: float, rates: bool = False) -> "Axis":
        margin = (high - low) * 0.04 or abs(high) * 0.04 or 0.04
        limits = (low - margin, high + margin)
        return cls(label, round_ticks(*limits, rates=rates), limits)


@dataclass(frozen=True)
class Title:
    """A panel's heading, and a line of figures under it."""

    text: str = ""
    note: str = ""
    marked: bool = False


def grid(
    width: float,
    height: float,
    xs: Sequence[Axis],
    ys: Sequence[Axis],
    titles: Sequence[Title] = (Title(),),
    columns: int = 1,
    keyed: bool = True,
) -> tuple[Picture, list[Axes]]:
    """A picture with a panel about `height` high for each title, filled row by row.

    One axis in `xs` or `ys` is shared by all panels, and labelled once. Otherwise `xs` has one
    for each panel. `ys` may have one for each row.
    """
    rows, shared = ceil(len(titles) / columns), len(xs) == 1
    y_ticks = [
        [
            (at, fonts.wrapped(text, theme.SMALLEST, WIDEST_TICK, _lines(y, height)))
            for at, text in y.ticks
        ]
        for y in ys
    ]
    tick_room = _widest([text for ticks in y_ticks for _, text in ticks]) + 8
    label_room = height * (rows if len(ys) == 1 else 1) * 0.95
    y_labels = [fonts.wrap(y.label, theme.SMALL, label_room, 3) for y in ys]
    left = max(map(len, y_labels)) * LABEL_LINE + 2 + tick_room
    panel = (width - left - 10 - (columns - 1) * GAP) / columns
    x_ticks = [_x_ticks(x, panel) for x in xs]
    rooms = [room for _, _, room in x_ticks]
    belows = [max(rooms[row * columns : (row + 1) * columns], default=0.0) for row in range(rows)]
    belows = belows[::-1] if shared else belows
    x_labels = [fonts.wrap(x.label, theme.SMALL, width - left if shared else panel, 2) for x in xs]
    label_height = max(map(len, x_labels)) * LABEL_LINE + 3
    headings = [_heading(title, panel, 2 if rows > 2 else 4) for title in titles]
    above = max(map(len, headings)) * LINE + 5
    gaps = [above + (6 if shared else below + label_height + 2) for below in belows[:-1]]
    fixed = above + sum(gaps) + belows[-1] + label_height + (KEY_HEIGHT if keyed else 0)
    height = min(height, (MOST_HEIGHT - fixed) / rows)

    picture, panels = Picture(width, fixed + rows * height), []
    for index, heading in enumerate(headings):
        row, column = divmod(index, columns)
        area = Rectangle(
            left + column * (panel + GAP), above + row * height + sum(gaps[:row]), panel, height
        )
        x, y = 0 if shared else index, min(row, len(ys) - 1)
        axes = picture.axes(area)
        ticks, rotation, own_room = x_ticks[x]
        labelled = not shared or index + columns >= len(titles) and row == rows - 1
        axes.set_xticks(
            [at for at, _ in ticks], [text * labelled for _, text in ticks], rotation=rotation
        )
        axes.set_yticks(
            [at for at, _ in y_ticks[y]], [text * (column == 0) for _, text in y_ticks[y]]
        )
        axes.set(xlim=xs[x].limits, ylim=ys[y].limits)
        panels.append(axes)
        for line, (text, bold, colour) in enumerate(reversed(heading)):
            picture.write(area.left, area.top - 5 - line * LINE, text, bold=bold, color=colour)
        if not shared:
            _x_label(picture, area.centre[0], area.bottom + own_room, x_labels[x])
        if len(ys) > 1 and column == 0:
            _y_label(picture, area.centre[1], y_labels[y])
    if shared:
        _x_label(picture, (left + width - 10) / 2, area.bottom + belows[-1], x_labels[0])
    if len(ys) == 1:
        _y_label(picture, (above + area.bottom) / 2, y_labels[0])
    return picture, panels


def _lines(axis: Axis, height: float) -> int:
    return max(1, min(3, int(height / max(len(axis.ticks), 1) / LINE)))


def _widest(texts: list[str]) -> float:
    lines = [line for text in texts for line in text.split("\n")]
    return max((fonts.width(line, theme.SMALLEST) for line in lines), default=0.0)


def _x_ticks(axis: Axis, width: float) -> tuple[Ticks, int, float]:
    """Labels that do not touch, their rotation, and the height that they take."""
    if not axis.slotted:
        kept: Ticks = []
        end = -GAP / 2
        for at, text in axis.ticks:
            centre = width * (at - axis.limits[0]) / (axis.limits[1] - axis.limits[0])
            half = fonts.width(text, theme.SMALLEST) / 2
            clear = centre - half > (end + 3 if kept else -GAP) and centre + half < width + 8
            kept.append((at, text if clear else ""))
            end = centre + half if clear else end
        return kept, 0, LINE + 6
    slot = width / len(axis.ticks) - 2
    words = [word for _, text in axis.ticks for word in fonts.printable(text).split()]
    if _widest(words) <= slot or slot > 55:
        ticks = [(at, fonts.wrapped(text, theme.SMALLEST, slot, 3)) for at, text in axis.ticks]
        return ticks, 0, LINE * max(text.count("\n") + 1 for _, text in ticks) + 6
    lines = 2 if slot > 2 * LINE else 1
    ticks = [
        (at, fonts.wrapped(text, theme.SMALLEST, WIDEST_TICK, lines)) for at, text in axis.ticks
    ]
    return ticks, 90, _widest([text for _, text in ticks]) + 8


def _heading(title: Title, width: float, most: int) -> list[tuple[str, bool, str]]:
    texts = [(title.text, True, theme.INK, most)]
    for index, note in enumerate(title.note.split("\n")):
        texts.append((note, False, theme.ACCENT if title.marked and not index else theme.MUTED, 2))
    return [
        (line, bold, colour)
        for text, bold, colour, lines in texts
        if text
        for line in fonts.wrap(text, theme.SMALLEST, width, lines, bold)
    ]


def _x_label(picture: Picture, centre: float, top: float, lines: list[str]) -> None:
    for index, line in enumerate(lines):
        picture.write(centre, top + (index + 0.9) * LABEL_LINE, line, theme.SMALL, ha="center")


def _y_label(picture: Picture, centre: float, lines: list[str]) -> None:
    style = {"ha": "center", "rotation": 90, "rotation_mode": "anchor"}
    for index, line in enumerate(lines):
        picture.write((index + 0.8) * LABEL_LINE, centre, line, theme.SMALL, False, **style)
