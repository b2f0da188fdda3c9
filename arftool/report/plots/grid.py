"""Panels that share their axes, with every label measured before it is given room."""

from collections.abc import Sequence
from math import ceil

from msgspec import Struct

from arftool.report import fonts, theme
from arftool.report.keys import KEY_HEIGHT
from arftool.report.picture import CENTRE, Picture
from arftool.report.plots.panel import LINE, Axis, Panel
from arftool.report.plots.scale import Ticks
from arftool.report.trees.layout import Rectangle

GAP = 12.0
LABEL_LINE = theme.SMALL * theme.LEADING
WIDEST_TICK = 78.0
MOST_HEIGHT = 580.0


class Title(Struct, frozen=True):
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
) -> tuple[Picture, list[Panel]]:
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
    for index, (heading, (ticks, turned, room)) in enumerate(zip(headings, x_ticks, strict=True)):
        row, column = divmod(index, columns)
        top = above + row * (above + height) + sum(belows[:row])
        area = Rectangle(left + column * (panel + GAP), top, panel, height)
        panels.append(Panel(picture, area, xs[0 if shared else index], y))
        own = labelled(ticks, not shared or row == rows - 1), labelled(y_ticks, column == 0)
        panels[-1].frame(*own, turned)
        for line, (text, bold, colour) in enumerate(heading, 1 - len(heading)):
            picture.write(area.left, area.top - 5 + line * LINE, text, bold=bold, colour=colour)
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


def labelled(ticks: Ticks, shown: bool) -> Ticks:
    return [(at, text if shown else "") for at, text in ticks]


def _widest(texts: list[str]) -> float:
    lines = [line for text in texts for line in text.split("\n")]
    return max((fonts.width(line, theme.SMALLEST) for line in lines), default=0.0)


def _x_ticks(axis: Axis, width: float) -> tuple[Ticks, bool, float]:
    """Labels that do not touch, whether they are turned, and the height that they take."""
    if not axis.slotted:
        kept: Ticks = []
        end = -GAP / 2 - 2
        for at, text in axis.ticks:
            centre, half = width * axis.share(at), fonts.width(text, theme.SMALLEST) / 2
            clear = centre - half > end + 3 and centre + half < width + GAP / 2 - 1
            kept.append((at, text if clear else ""))
            end = centre + half if clear else end
        return kept, False, LINE + 6
    slot = width / len(axis.ticks) - 2
    words = [word for _, text in axis.ticks for word in fonts.printable(text).split()]
    if _widest(words) <= slot or slot > 55:
        ticks = [(at, fonts.wrapped(text, theme.SMALLEST, slot, 3)) for at, text in axis.ticks]
        return ticks, False, LINE * max(text.count("\n") + 1 for _, text in ticks) + 6
    ticks = stacked_ticks(axis, width, WIDEST_TICK, 2 if slot > 2 * LINE else 1)
    return ticks, True, _widest([text for _, text in ticks]) + 8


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
        picture.write(centre, top + (index + 0.9) * LABEL_LINE, line, theme.SMALL, align=CENTRE)


def _y_label(picture: Picture, centre: float, lines: list[str]) -> None:
    for index, line in enumerate(lines):
        picture.write(
            (index + 0.8) * LABEL_LINE, centre, line, theme.SMALL, align=CENTRE, turned=True
        )
