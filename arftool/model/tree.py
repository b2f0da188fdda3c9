"""A grown tree: its nodes, and the routing of rows through them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct

from arftool.arrays import Floats, Ints
from arftool.model.condition import Condition, Rule, merged

Direction = Literal["high", "low"]
Sought = Literal["high", "low", "both"]


class Rival(Struct, frozen=True, gc=False):
    """The best split on a variable that did not win: ARF's interval, or else the left child."""

    condition: Condition
    n: int
    score: float


class Node(Struct, frozen=True, omit_defaults=True, gc=False):
    """A node, with the figures of its rows. For a categorical response, `mean` is a rate.

    A split's test stands on the child that it favours, which has a `direction`: ARF's inside
    interval, or the side that lies in the direction sought.
    """

    number: int
    parent: int | None
    depth: int
    condition: Condition | None
    n: int
    mean: float
    sd: float
    median: float | None
    """None for times, if under half of the rows have had the event."""
    lower: float | None = None
    """The smallest value of the condition's variable in the node; `upper` is the largest."""
    upper: float | None = None
    counts: tuple[int, ...] = ()
    """Rows at each level of a categorical response."""
    direction: Direction | None = None
    z: float | None = None
    p_nominal: float | None = None
    p_adjusted: float | None = None
    significant: bool = False
    beats_junk: float | None = None
    """With `junk`: the share of rounds in which the split that made this node beat the noise."""
    score: float | None = None
    """The criterion's value for this node's own split; higher is better."""
    rivals: tuple[Rival, ...] = ()
    effect: float | None = None
    """A treatment's effect in the node, or the node's own beyond the columns adjusted for."""
    events: float | None = None
    survival: float | None = None
    se: float | None = None
    """With weights or clusters, the standard error of a mean or rate."""
    shares: tuple[float, ...] | None = None
    """With weights, the share at each level of a categorical response."""

    @property
    def class_shares(self) -> tuple[float, ...]:
        """Of the levels of a categorical response."""
        return self.shares or tuple(count / self.n for count in self.counts)

    @property
    def lost_to_junk(self) -> bool:
        return self.beats_junk is not None and self.beats_junk < 0.95


class Tree(Struct, frozen=True, dict=True):
    """Nodes in depth-first order, numbered consecutively.

    ARF, XM and NM grow one tree per target level and direction, and numbering runs on from one
    to the next. CART and PURITY grow one tree whatever the response; it is listed once per
    target, with the same node numbers and that target's rates and tests.
    """

    target: str | None
    direction: Sought
    nodes: tuple[Node, ...]

    @property
    def root(self) -> Node:
        return self.nodes[0]

    def node(self, number: int) -> Node:
        return self.nodes[number - self.root.number]

    def children(self, node: Node) -> list[Node]:
        return self._children.get(node.number, [])

    def path(self, node: Node) -> list[Node]:
        """The nodes from the root's child down to `node`."""
        path = []
        while node.parent is not None:
            path.append(node)
            node = self.node(node.parent)
        return path[::-1]

    def rule(self, node: Node) -> Rule:
        return merged(step.condition for step in self.path(node) if step.condition)

    def supported(self, forced: int = 0) -> list[int]:
        """For each node, the place among `nodes` of the deepest one on its path that is reached by
        splits that are significant, lead to one that is, or are among the first `forced`."""
        first, needed = self.root.number, set()
        for node in reversed(self.nodes):
            if node.significant or node.number in needed or node.depth <= forced:
                needed.add(node.parent)
        places = [0]
        for place, node in enumerate(self.nodes[1:], 1):
            places.append(place if node.parent in needed else places[(node.parent or 0) - first])
        return places

    def walk(self, columns: Sequence[Floats]) -> Iterator[tuple[Node, Ints]]:
        """Each node that rows reach, parents first, with the indexes of those rows."""
        pending = [(self.root, np.arange(len(columns[0])))]
        while pending:
            node, rows = pending.pop()
            yield node, rows
            values = None
            for child in reversed(self.children(node)):
                assert child.condition
                if values is None:
                    values = columns[child.condition.variable].take(rows)
                reached = rows.compress(child.condition.holds(values))
                if len(reached):
                    pending.append((child, reached))

    def route(self, columns: Sequence[Floats]) -> Ints:
        """Each row's node number. A row that a split cannot place stays at that split's node."""
        numbers = np.empty(len(columns[0]), np.int64)
        visits = list(self.walk(columns))
        reached = {node.number: len(rows) for node, rows in visits}
        for node, rows in visits:
            if sum(reached.get(child.number, 0) for child in self.children(node)) < len(rows):
                numbers[rows] = node.number
        return numbers

    @cached_property
    def _children(self) -> dict[int | None, list[Node]]:
        children: dict[int | None, list[Node]] = {}
        for node in self.nodes:
            children.setdefault(node.parent, []).append(node)
        return children
