"""Tree diagrams as pictures: boxes measured, placed and then drawn."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial

from msgspec import Struct
from msgspec.structs import replace

from arftool.report import fonts, theme
from arftool.report.keys import KEY_HEIGHT, OUTLINE, Key
from arftool.report.picture import CENTRE, FRAME, RIGHT, Pen, Picture
from arftool.report.trees.diagram import Card, Diagram
from arftool.report.trees.layout import WIDE, Rectangle, Size, TreeLayout, arrange, unbounded
from arftool.report.trees.paging import Part, divide
from arftool.words import capitalised

PADDING = 3.0
OVERVIEW_HEIGHT = 170.0
NARROWEST = 330.0
STROKE = 1.0
"""Room for the outlines at a picture's edge."""
SMALL_TREE = 12
"""A tree of no more nodes than this is set in larger type."""


class Row(Struct, frozen=True):
    text: str
    colour: str = theme.INK
    bold: bool = False
    aside: str = ""
    """A finding that shares the line, set to the right."""


class Box(Struct, frozen=True):
    """A card wrapped to a width: words on the edge, rows of text, and a shaded foot."""

    edge: tuple[str, ...]
    rows: tuple[Row, ...]
    foot: tuple[str, str, str]
    stacked: bool
    """The foot's figures need two lines."""
    line: float
    width: float

    @property
    def edge_height(self) -> float:
        return len(self.edge) * self.line + 7 if self.edge else 0.0

    @property
    def foot_height(self) -> float:
        return (1 + self.stacked) * self.line + 1.5

    @property
    def height(self) -> float:
        return self.edge_height + len(self.rows) * self.line + 2 + self.foot_height


def parts_of(diagram: Diagram, room: Size) -> list[Part]:
    width, height = room[0] - 2 * STROKE, room[1] - 2 * STROKE
    first = (width, height - OVERVIEW_HEIGHT - 45)
    return divide(diagram.shape, partial(_measure, diagram), (width, height), first)


def draw_part(
    diagram: Diagram,
    part: Part,
    width: float,
    anchor: Callable[[int], str],
    figures: Mapping[int, int],
) -> Picture:
    """`anchor` names the part that a node heads, and `figures` numbers it."""
    keyed, onward = part.root == diagram.root, {node: figures[node] for node in part.continued}
    picture = Picture(width, part.layout.size[1] + 2 * STROKE + (KEY_HEIGHT + 4 if keyed else 0))
    for node, frame in _draw(picture, diagram, part.layout, STROKE, onward).items():
        if link := anchor(node) if node in part.continued else diagram.cards[node].link:
            picture.links.append((frame, link))
    picture.anchors.append((Rectangle(0, 0, width, 0), anchor(part.root)))
    if keyed:
        _key(Key(picture), diagram)
    return picture


def draw_whole(titled: list[tuple[str, Diagram]], page: Size) -> Picture:
    """Trees in one piece each. One that fits a page is laid out as it is in the report."""
    layouts = [
        arrange(diagram.shape, partial(_measure, diagram), page)
        or unbounded(diagram.shape, partial(_measure, diagram), page[0])
        for _, diagram in titled
    ]
    heading = 22.0 if titled[0][0] else STROKE
    heights = [heading + layout.size[1] + KEY_HEIGHT + 6 for layout in layouts]
    width = max(NARROWEST, *(layout.size[0] + 2 * STROKE for layout in layouts))
    picture, top = Picture(width, sum(heights)), 0.0
    for (title, diagram), layout, height in zip(titled, layouts, heights, strict=True):
        picture.write(
            0, top + 14, fonts.wrapped(title, theme.BODY, width, 1, True), theme.BODY, True
        )
        _draw(picture, diagram, layout, top + heading, {})
        top += height
        _key(Key(picture, top), diagram)
    return picture


def _measure(diagram: Diagram, node: int, wrap: float, continued: bool = False) -> Size:
    box = _box(diagram.cards[node], _type_size(diagram), wrap, 999 if continued else None)
    return box.width, box.height


def _draw(
    picture: Picture, diagram: Diagram, layout: TreeLayout, down: float, onward: Mapping[int, int]
) -> dict[int, Rectangle]:
    """Draw a layout, centred and `down` from the top. Returns each node's frame."""
    size = _type_size(diagram)
    layout = layout.moved((picture.width - layout.size[0]) / 2, down)
    edges = list(layout.edges)
    frames, feet = [], []
    cards = [diagram.cards[node] for node in layout.boxes]
    for card, place in zip(cards, layout.boxes.values(), strict=True):
        box = _box(card, size, layout.wrap, onward.get(card.number))
        left, top = place.left, place.top
        frame = Rectangle(left, top + box.edge_height, place.width, box.height - box.edge_height)
        frames.append(frame)
        feet.append(Rectangle(left, frame.bottom - box.foot_height, frame.width, box.foot_height))
        if box.edge:
            edges.append([(frame.centre[0], frame.top - 5), (frame.centre[0], frame.top)])
        _write(picture, box, frame, size, theme.ink_on(card.shade))
    picture.lines(edges, Pen())
    for card, foot, frame in zip(cards, feet, frames, strict=True):
        picture.area(foot.corners, theme.shade(card.shade))
        pen = Pen(theme.ACCENT, 1.5) if card.significant else Pen(theme.LINE, 0.5)
        picture.area(frame.corners, None, pen, FRAME)
    return dict(zip(layout.boxes, frames, strict=True))


def draw_overview(
    diagram: Diagram, parts: list[Part], width: float, anchor: Callable[[int], str]
) -> Picture:
    """The whole tree as bars, each as wide as its share of the rows and under its parent."""
    scale = (width - 2 * STROKE) / diagram.cards[diagram.root].n
    places = {diagram.root: (STROKE, 0)}
    for node, card in diagram.cards.items():
        left, depth = places[node]
        for child in diagram.children[card.number]:
            places[child] = (left, depth + 1)
            left += diagram.cards[child].n * scale
    levels = 1 + max(depth for _, depth in places.values())
    step = min(18.0, OVERVIEW_HEIGHT / levels)
    picture = Picture(width, levels * step + 2 * STROKE)
    bars = {
        node: Rectangle(left, STROKE + depth * step, diagram.cards[node].n * scale, step)
        for node, (left, depth) in places.items()
    }
    for node, bar in bars.items():
        border = Pen(theme.WHITE, min(0.5, bar.width / 6, step / 6))
        picture.area(bar.corners, theme.shade(diagram.cards[node].shade), border)
    for part in parts[1:]:
        picture.area(bars[part.root].corners, None, Pen(theme.INK, 0.7), FRAME)
    for part in parts:
        bar, label = bars[part.root], f"#{part.root}"
        picture.links.append((bar, anchor(part.root)))
        if bar.width > fonts.width(label, theme.SMALLEST) + 2 and step >= theme.SMALLEST:
            ink = theme.ink_on(diagram.cards[part.root].shade)
            picture.write(bar.centre[0], bar.centre[1] + 2.3, label, colour=ink, align=CENTRE)
    return picture


def _type_size(diagram: Diagram) -> float:
    return theme.SMALL + 0.5 if len(diagram.cards) <= SMALL_TREE else theme.SMALLEST


@lru_cache(maxsize=4096)
def _box(card: Card, size: float, wrap: float, continued_in: int | None) -> Box:
    room = wrap - 2 * PADDING
    finding, length = [card.finding], fonts.width(card.finding, size, bold=True)
    if length > room:
        finding = card.finding.split(" · ")
    in_line = fonts.width(fonts.printable(card.condition), size) + size + length
    aside = finding.pop() if wrap >= WIDE and card.finding and in_line <= room else ""
    texts = [
        (card.condition, theme.INK, False),
        (card.classes, theme.MUTED, False),
        *((text, theme.ACCENT, True) for text in finding),
        (f"See Figure {continued_in}" if continued_in else "", theme.BLUE, True),
    ]
    rows = tuple(
        Row(line, colour, bold)
        for text, colour, bold in texts
        if text
        for line in fonts.wrap(text, size, room, 14, bold)
    )
    rows = (replace(rows[0], aside=aside), *rows[1:])
    edge = tuple(fonts.wrap(card.edge, size, room, 14)) if card.edge else ()
    foot = (f"#{card.number}", f"n={card.n:,}", card.value)
    number, n, value = (fonts.width(text, size, text is card.value) for text in foot)
    stacked = number + n + value + size > room
    widths = [
        max(number + value + size / 2, n) if stacked else number + n + value + size,
        in_line if aside else 0.0,
        *(fonts.width(row.text, size, row.bold) for row in rows),
        *(fonts.width(text, size) for text in edge),
    ]
    return Box(edge, rows, foot, stacked, size * theme.LEADING, max(widths) + 2 * PADDING)


def _write(picture: Picture, box: Box, frame: Rectangle, size: float, ink: str) -> None:
    middle, left, right = frame.centre[0], frame.left + PADDING, frame.right - PADDING
    first = 1 + 0.92 * size
    for index, text in enumerate(box.edge):
        y = frame.top - box.edge_height + first + index * box.line
        picture.write(middle, y, text, size, colour=theme.MUTED, align=CENTRE)
    for index, row in enumerate(box.rows):
        y = frame.top + first + index * box.line
        if row.aside:
            picture.write(left, y, row.text, size)
            picture.write(right, y, row.aside, size, bold=True, colour=theme.ACCENT, align=RIGHT)
        else:
            picture.write(middle, y, row.text, size, row.bold, colour=row.colour, align=CENTRE)
    number, n, value = box.foot
    y = frame.bottom - box.foot_height + first
    picture.write(left, y, number, size, colour=ink)
    between = middle + (fonts.width(number, size) - fonts.width(value, size, bold=True)) / 2
    place = (middle, y + box.line) if box.stacked else (between, y)
    picture.write(*place, n, size, colour=ink, align=CENTRE)
    picture.write(right, y, value, size, bold=True, colour=ink, align=RIGHT)


def _key(key: Key, diagram: Diagram) -> None:
    if diagram.ends:
        key.scale(capitalised(diagram.measure), *diagram.ends)
    if any(card.shade is None for card in diagram.cards.values()):
        key.patch("Not significant", theme.NEUTRAL)
    if any(card.significant for card in diagram.cards.values()):
        key.patch(diagram.test, None, OUTLINE)
    key.draw()
