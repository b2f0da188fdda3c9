"""The one grower. It splits every node at a depth at once, in one tree or in many."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from arftool.arrays import Bools, Floats, Ints, concatenated, starts_of
from arftool.growth.choosing import Children, Picks, children_of, choose, neighbours
from arftool.growth.frontier import Frontier
from arftool.growth.grown import Choices, Grown, Nodes
from arftool.search.level import Level, Rules
from arftool.search.ordering import Move, Ordering
from arftool.search.predictors import Predictors
from arftool.search.scan import Found
from arftool.workers import SERIAL, Workers


@dataclass(frozen=True)
class Plan:
    """How to grow. A node with under `least_impurity` of its root's impurity is not split."""

    rules: Rules
    classes: int = 0
    min_split: int = 2
    max_depth: int | None = None
    least_impurity: float = 0.0
    varlist: tuple[int, ...] = ()
    on_ranks: bool = False
    mtry: int | None = None

    def impurity(self, weight: Floats, sd: Floats, shares: Floats) -> Floats:
        measure = self.rules.criterion.impurity
        return weight * (measure(shares) if measure else sd * sd)


@dataclass(frozen=True)
class Sample:
    """The rows of several trees, end to end. `repeats` says that a tree may hold a row twice."""

    rows: Ints
    sizes: Ints
    weights: Floats | None = None
    repeats: bool = False


@dataclass(frozen=True)
class Offer:
    """A level's winning splits, before they are made. `ids` numbers the frontier's nodes."""

    depth: int
    forced: bool
    min_size: int
    ids: Ints
    parents: Ints
    frontier: Frontier
    found: Found
    picks: Picks
    inside: Bools
    """For each of the frontier's rows, whether its node's split puts it inside."""


Examiner = Callable[[Offer], Bools]
"""Says which of the winning splits to make."""


def grow(
    predictors: Predictors,
    response: Floats,
    plan: Plan,
    sample: Sample | None = None,
    examine: Examiner | None = None,
    random: np.random.Generator | None = None,
    workers: Workers = SERIAL,
) -> Grown:
    """Grow one tree on all rows, or one on each part of the sample."""
    # A power of two changes no digits, and keeps squares from overflowing.
    largest = max(response.max(), -response.min())
    scale = 1.0 if plan.classes else math.ldexp(1.0, math.frexp(largest)[1] - 1)
    if sample is None:
        whole = starts_of(np.array([len(response)]))
        roots = Frontier(whole, np.arange(len(response)), response / scale, None, plan.classes)
    else:
        values = response.take(sample.rows) / scale
        roots = Frontier(starts_of(sample.sizes), sample.rows, values, sample.weights, plan.classes)
    growth = _Growth(predictors, plan, sample, examine, random, workers, roots)
    del roots
    for depth in workers.progress(range(len(response)), "levels"):
        if not len(growth.ids):
            break
        growth.split_level(depth)
    nodes = concatenated(growth.nodes)
    nodes = replace(nodes, mean=nodes.mean * scale, sd=nodes.sd * scale)
    return Grown(nodes, concatenated(growth.choices), growth.resting)


class _Growth:
    """The state between levels: the nodes still to split, and a record of all so far."""

    frontier: Frontier
    ids: Ints
    parents: Ints
    least: Floats

    def __init__(
        self,
        predictors: Predictors,
        plan: Plan,
        sample: Sample | None,
        examine: Examiner | None,
        random: np.random.Generator | None,
        workers: Workers,
        roots: Frontier,
    ) -> None:
        self.predictors, self.plan, self.sample = predictors, plan, sample
        self.examine, self.random, self.workers = examine, random, workers
        self.ordering: Ordering | None = None
        self.nodes: list[Nodes] = []
        self.choices = [Choices.none()]
        self.node_count = self.choice_count = 0
        self.resting = np.zeros(0 if sample else len(roots.rows), np.int64)
        count = len(roots.sizes)
        least = plan.least_impurity * plan.impurity(roots.weight, roots.sd, roots.shares)
        none = np.full(count, -1)
        self._admit(roots, 0, none, none, np.full((2, count), -1), least)

    def split_level(self, depth: int) -> None:
        plan, frontier = self.plan, self.frontier
        forced = plan.varlist[depth] if depth < len(plan.varlist) else None
        rules = plan.rules if forced is None else replace(plan.rules, keep=len(self.predictors))
        scored = frontier.ranked() if plan.on_ranks else frontier
        level = scored.level(rules)
        ordering = self._ordering()
        found = ordering.search(level, self.workers)
        picks = choose(level, found, ordering, forced)
        made = np.zeros(len(self.ids), bool)
        made[picks.node[: picks.winners]] = True
        if picks.winners:
            children = children_of(picks, level, ordering)
            if self.examine:
                inside = children.inside(len(frontier.rows))
                setting = (depth, forced is not None, rules.min_size, self.ids, self.parents)
                offer = Offer(*setting, scored, found, picks, inside)
                made[picks.node[: picks.winners]] = self.examine(offer)
        self._rest(frontier, ~made)
        if not made.any():
            self.ids = self.ids[:0]
            return
        self._record(picks, made[picks.node], level, ordering)
        self._descend(children.only(made[picks.node[children.pick]]), picks, depth + 1)

    def _ordering(self) -> Ordering:
        """Columns are sorted once, unless each node draws its own few."""
        count, frontier, mtry = len(self.predictors), self.frontier, self.plan.mtry
        if self.ordering:
            return self.ordering
        if self.sample is None:
            self.ordering = Ordering.of_all_rows(self.predictors, self.workers)
            return self.ordering
        variables = np.arange(count)[:, None]
        if mtry and self.random:
            variables = _draw(self.random, count, mtry, len(self.ids))
        where = (frontier.rows, frontier.starts, self.sample.repeats)
        ordering = Ordering.of_rows(self.predictors, variables, *where)
        self.ordering = None if mtry else ordering
        return ordering

    def _record(self, picks: Picks, kept: Bools, level: Level, ordering: Ordering) -> None:
        positions, across = neighbours(picks, level, ordering)
        pick, code, _, _, part = picks.levels
        wanted = kept[pick] & (code != self.predictors.missing_rank)
        choice = kept.cumsum() - 1 + self.choice_count
        self.choices.append(
            Choices(
                node=self.ids[picks.node[kept]],
                taken=np.flatnonzero(kept) < picks.winners,
                variable=picks.variable[kept],
                score=picks.score[kept],
                inside=picks.inside[kept],
                missing_part=picks.missing_part[kept],
                neighbours=self._rows(positions[:, kept]),
                across=across[kept],
                levels=np.array([choice[pick], code, part])[:, wanted],
            )
        )
        self.choice_count += int(kept.sum())

    def _descend(self, children: Children, picks: Picks, depth: int) -> None:
        parent, rows = picks.node[children.pick], len(self.frontier.rows)
        extremes = self._rows(children.extremes)
        frontier = self.frontier.take(children.positions, children.sizes)
        active, staying = self._admit(
            frontier, depth, self.ids[parent], children.part, extremes, self.least[parent]
        )
        if self.ordering and active.any():
            old = children.positions[staying]
            positions = np.full(rows, len(old))
            positions[old] = np.arange(len(old))
            by_part = np.bincount(children.part, children.sizes * active).astype(np.int64)
            self.ordering.move(Move(positions, starts_of(by_part[by_part > 0]).tolist()))

    def _admit(
        self, new: Frontier, depth: int, parent: Ints, part: Ints, extremes: Ints, least: Floats
    ) -> tuple[Bools, Ints | slice]:
        """Record new nodes, and make the frontier of those that may split. Returns which they
        are, and where their rows were."""
        plan, count = self.plan, len(parent)
        figures = (new.sizes, new.weight, new.mean, new.sd, new.shares)
        self.nodes.append(Nodes(parent, part, np.full(count, depth), *figures, extremes))
        self.ids = np.arange(count) + self.node_count
        self.node_count += count
        size = plan.rules.min_size
        fewest = max(plan.min_split, size + 1 if plan.rules.criterion.intervals else 2 * size)
        active = (new.sizes >= fewest) & (new.sd > 0) & (depth != plan.max_depth)
        if plan.least_impurity and depth >= len(plan.varlist):
            active &= plan.impurity(new.weight, new.sd, new.shares) >= least
        self._rest(new, ~active)
        staying: Ints | slice = slice(None)
        if not active.all():
            staying = new.positions(active)
            new = new.take(staying, new.sizes[active])
        self.frontier, self.least = new, least[active]
        self.ids, self.parents = self.ids[active], parent[active]
        return active, staying

    def _rest(self, frontier: Frontier, leaves: Bools) -> None:
        if self.sample is None and leaves.any():
            rows = frontier.rows[frontier.positions(leaves)]
            self.resting[rows] = self.ids[leaves].repeat(frontier.sizes[leaves])

    def _rows(self, positions: Ints) -> Ints:
        return np.where(positions < 0, -1, self.frontier.rows[positions])


def _draw(random: np.random.Generator, count: int, mtry: int, nodes: int) -> Ints:
    """For each node, `mtry` different variables in random order: a partial Fisher-Yates shuffle."""
    decks = np.tile(np.arange(count, dtype=np.min_scalar_type(count))[:, None], nodes)
    flat, every = decks.ravel(), np.arange(nodes)
    for slot in range(mtry):
        other = random.integers(slot, count, nodes) * nodes + every
        drawn = flat[other]
        flat[other] = decks[slot]
        decks[slot] = drawn
    return decks[:mtry].astype(np.int64)
