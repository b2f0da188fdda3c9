"""Where the boxes of a tree go. Pure geometry: x runs right and y runs down."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

Line = list[tuple[float, float]]
Size = tuple[float, float]
Children = Mapping[int, Sequence[int]]
Measure = Callable[[int, float], Size]
"""A node's width and height, when its text is wrapped to a given width."""

SIBLING_GAP = 5.0
LEVEL_GAP = 13.0
RUNG_GAP = 6.0
FEWEST_RUNGS = 5


@dataclass(frozen=True)
class Rectangle:
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.top + self.height / 2

    @property
    def corners(self) -> Line:
        xs, ys = (self.left, self.right), (self.top, self.bottom)
        return [(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])]


@dataclass(frozen=True)
class Layout:
    boxes: dict[int, Rectangle]
    edges: list[Line]
    wrap: float
    """The width that the boxes were measured for."""
    ladder: bool = False

    @property
    def size(self) -> Size:
        boxes = self.boxes.values()
        return max(box.right for box in boxes), max(box.bottom for box in boxes)


def arrange(root: int, children: Children, measure: Measure, room: Size) -> Layout | None:
    """The most familiar layout that fits the room, or None."""
    for layout in _candidates(root, children, measure, room[0]):
        if layout.size[0] <= room[0] and layout.size[1] <= room[1]:
            return layout
    return None


def unbounded(root: int, children: Children, measure: Measure, width: float) -> Layout:
    """A layout for when there is no page to fit: a ladder `width` wide, or else sideways."""
    first = next(_candidates(root, children, measure, width))
    return first if first.ladder else _tidy(_levels(root, children), children, measure, 130, True)


def _candidates(root: int, children: Children, measure: Measure, width: float) -> Iterator[Layout]:
    levels = _levels(root, children)
    chain = all(sum(bool(children.get(node)) for node in level) <= 1 for level in levels)
    across = max(map(len, levels))
    ladder_wrap = min((width - (across - 1) * 2 * LEVEL_GAP) / across, 230)
    if chain and len(levels) > FEWEST_RUNGS and across <= 3:
        yield _ladder(levels, children, measure, ladder_wrap)
        return
    for wrap in (160.0, 110.0, 84.0, 66.0):
        if across * 50 < width:
            yield _tidy(levels, children, measure, wrap, sideways=False)
    wrap = min((width + LEVEL_GAP) / len(levels) - LEVEL_GAP, 230)
    if wrap >= 60:
        yield _tidy(levels, children, measure, wrap, sideways=True)
    yield _outline(levels, children, measure, width - LEVEL_GAP * (len(levels) - 1))


def _levels(root: int, children: Children) -> list[list[int]]:
    levels = [[root]]
    while below := [child for node in levels[-1] for child in children.get(node, ())]:
        levels.append(below)
    return levels


def _tidy(
    levels: list[list[int]], children: Children, measure: Measure, wrap: float, sideways: bool
) -> Layout:
    """Parents centred on their children, and subtrees as close as their outlines allow.

    After Reingold and Tilford (1981). Sideways, the same is done with x and y exchanged.
    """
    step = -1 if sideways else 1
    sizes = {node: measure(node, wrap)[::step] for level in levels for node in level}
    offsets = _offsets(levels, children, {node: size[0] for node, size in sizes.items()})
    depths = [max(sizes[node][1] for node in level) for level in levels]
    starts = list(accumulate((depth + LEVEL_GAP for depth in depths), initial=0.0))
    centres = {levels[0][0]: 0.0}
    for node in (node for level in levels for node in level):
        centres |= {child: centres[node] + offsets[child] for child in children.get(node, ())}
    shift = -min(centre - sizes[node][0] / 2 for node, centre in centres.items())
    boxes, edges = {}, []
    for level, start, depth, below in zip(levels, starts, depths, starts[1:], strict=False):
        for node in level:
            centre, (breadth, length) = centres[node] + shift, sizes[node]
            length = depth if sideways else length
            corner = (centre - breadth / 2, start)
            boxes[node] = Rectangle(*corner[::step], *(breadth, length)[::step])
            for child in children.get(node, ()):
                end, bend = centres[child] + shift, below - LEVEL_GAP / 2
                points = [(centre, start + length), (centre, bend), (end, bend), (end, below)]
                edges.append([(y, x) if sideways else (x, y) for x, y in points])
    return Layout(boxes, edges, wrap)


def _offsets(
    levels: list[list[int]], children: Children, breadths: dict[int, float]
) -> dict[int, float]:
    """Each node's centre, relative to its parent's."""
    offsets: dict[int, float] = {}
    outlines: dict[int, list[tuple[float, float]]] = {}
    for node in (node for level in reversed(levels) for node in level):
        joined: list[tuple[float, float]] = []
        places = []
        for child in children.get(node, ()):
            outline = outlines.pop(child)
            pairs = list(zip(joined, outline, strict=False))
            place = max((left[1] - right[0] + SIBLING_GAP for left, right in pairs), default=0.0)
            moved = [(low + place, high + place) for low, high in outline]
            shared = [(left[0], right[1] + place) for left, right in pairs]
            joined = shared + joined[len(shared) :] + moved[len(shared) :]
            places.append(place)
        middle = (places[0] + places[-1]) / 2 if places else 0.0
        offsets |= {c: p - middle for c, p in zip(children.get(node, ()), places, strict=True)}
        own = (-breadths[node] / 2, breadths[node] / 2)
        outlines[node] = [own, *((low - middle, high - middle) for low, high in joined)]
    return offsets


def _ladder(levels: list[list[int]], children: Children, measure: Measure, wrap: float) -> Layout:
    """The rows that remain run down the left, and each peel stands to the right of them."""
    sizes = {node: measure(node, wrap) for level in levels for node in level}
    width = max(size[0] for size in sizes.values())
    boxes, edges, top = {}, [], 0.0
    above: Rectangle | None = None
    for level in levels:
        rung = sorted(level, key=lambda node: not children.get(node))
        for column, node in enumerate(rung):
            boxes[node] = Rectangle(column * (width + 2 * LEVEL_GAP), top, width, sizes[node][1])
            if above:
                middle, end, bend = above.centre[0], boxes[node].centre[0], top - RUNG_GAP / 2 - 1
                edges.append([(middle, above.bottom), (middle, bend), (end, bend), (end, top)])
        above = boxes[rung[0]]
        top += max(sizes[node][1] for node in level) + RUNG_GAP + 1
    return Layout(boxes, edges, wrap, ladder=len(boxes) > len(levels))


def _outline(levels: list[list[int]], children: Children, measure: Measure, wrap: float) -> Layout:
    """One node to a row, indented under its parent: the layout of last resort."""
    wrap = max(wrap, 200)
    order, waiting = [], [(levels[0][0], 0)]
    while waiting:
        order.append(waiting.pop())
        node, depth = order[-1]
        waiting += [(child, depth + 1) for child in reversed(children.get(node, ()))]
    sizes = [measure(node, wrap) for node, _ in order]
    tops = accumulate((height + SIBLING_GAP for _, height in sizes), initial=0.0)
    boxes = {
        node: Rectangle(depth * LEVEL_GAP, top, *size)
        for (node, depth), size, (top, _) in zip(order, sizes, pairwise(tops), strict=True)
    }
    edges = [
        [
            (stem, box.bottom),
            (stem, boxes[child].centre[1]),
            (boxes[child].left, boxes[child].centre[1]),
        ]
        for node, box in boxes.items()
        for stem in [box.left + LEVEL_GAP / 2]
        for child in children.get(node, ())
    ]
    return Layout(boxes, edges, wrap)
