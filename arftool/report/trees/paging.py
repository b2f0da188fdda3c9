"""Cutting a tree that is too large for a page into parts that each fit one."""

from collections.abc import Callable
from functools import cache

from msgspec import Struct

from arftool.report.trees.layout import Shape, Size, TreeLayout, arrange

MOST_BOXES = 90
"""No page holds more, which spares laying out a large subtree to find that it does not fit."""


class Part(Struct, frozen=True):
    root: int
    layout: TreeLayout
    continued: frozenset[int]
    """The nodes whose children are in another part."""


def divide(
    shape: Shape,
    measure: Callable[[int, float, bool], Size],
    room: Size,
    first_room: Size,
) -> list[Part]:
    """Parts in reading order. If there are several, the first has only `first_room`.

    `measure` is also told whether the node is continued, which takes a line to say.
    """
    root, children, below = shape.root, shape.children, shape.descendants

    def attempt(top: int, opened: set[int], space: Size) -> Part | None:
        shown = {node: children[node] for node in opened}
        nodes = [top, *(child for each in shown.values() for child in each)]
        if len(nodes) > MOST_BOXES:
            return None
        continued = frozenset(node for node in nodes if below[node] and node not in opened)
        layout = arrange(
            Shape(top, shown, shape.rows),
            lambda node, wrap: measure(node, wrap, node in continued),
            space,
        )
        return Part(top, layout, continued) if layout else None

    def splits(top: int) -> set[int]:
        return {top}.union(*map(splits, children[top])) if below[top] else set()

    @cache
    def whole(top: int) -> Part | None:
        return attempt(top, splits(top), room) if below[top] < MOST_BOXES else None

    def fill(top: int, space: Size) -> Part:
        """Open what is too large to be a part itself, then take in what is too small."""
        opened = {top}
        part = attempt(top, opened, space) or attempt(top, opened, (space[0], float("inf")))
        assert part
        tried: set[int] = set()
        while untried := part.continued - tried:
            large = [node for node in untried if not whole(node)]
            node = (max if large else min)(large or untried, key=lambda n: (below[n], -n))
            more = opened | ({node} if large else splits(node))
            tried.add(node)
            if larger := attempt(top, more, space):
                part, opened = larger, more
        return part

    parts, waiting = [], [root]
    while waiting:
        top = waiting.pop()
        parts.append(whole(top) or fill(top, first_room if top == root else room))
        waiting += sorted(parts[-1].continued, reverse=True)
    return parts
