"""The nodes at one depth, of any number of trees, with their rows laid end to end."""

from dataclasses import dataclass

import numpy as np

from arftool.arrays import Bools, Floats, Ints, by_item, run_starts, sizes_of, starts_of
from arftool.search.lazy import lazy
from arftool.search.level import Level, Rules, fixed_point


@dataclass(frozen=True)
class Frontier:
    """Rows, and their response and weight, in one segment per node.

    With `classes`, the response holds class codes.
    """

    starts: Ints
    rows: Ints
    response: Floats
    weights: Floats | None = None
    classes: int = 0

    @lazy
    def sizes(self) -> Ints:
        return sizes_of(self.starts)

    @lazy
    def weight(self) -> Floats:
        return self.sizes.astype(float) if self.weights is None else self._sum(self.weights)

    @lazy
    def mean(self) -> Floats:
        return self._average(self.response)

    def centred(self) -> Floats:
        return self.response - by_item(self.mean, self.sizes)

    @lazy
    def sd(self) -> Floats:
        squares = self.centred()
        squares *= squares
        return np.sqrt(self._average(squares)) * self.varies

    @lazy
    def varies(self) -> Bools:
        lowest, highest = np.minimum.reduceat, np.maximum.reduceat
        return lowest(self.response, self.starts[:-1]) < highest(self.response, self.starts[:-1])

    @lazy
    def shares(self) -> Floats:
        """Class shares, shaped (classes, nodes)."""
        count = len(self.sizes)
        if not self.classes:
            return np.empty((0, count))
        cells = self.response.astype(np.int64) * count + np.arange(count).repeat(self.sizes)
        totals = np.bincount(cells, self.weights, self.classes * count)
        return totals.reshape(self.classes, count) / self.weight

    def standardised(self) -> Floats:
        values = self.centred()
        values *= by_item(1 / self.sd, self.sizes)
        return values

    def take(self, positions: Ints, sizes: Ints) -> "Frontier":
        """New nodes of these sizes, made of the rows at these positions."""
        rows = self.rows.take(positions, mode="wrap")
        response = self.response.take(positions, mode="wrap")
        weights = None if self.weights is None else self.weights.take(positions, mode="wrap")
        return Frontier(starts_of(sizes), rows, response, weights, self.classes)

    def only(self, nodes: Bools) -> tuple["Frontier", Ints | slice]:
        """These nodes alone, and where their rows were."""
        if nodes.all():
            return self, slice(None)
        positions = self.positions(nodes)
        return self._knowing(self.take(positions, self.sizes[nodes]), nodes), positions

    def part(self, first: int, end: int) -> "Frontier":
        """The nodes from `first` up to `end`."""
        rows = slice(self.starts[first], self.starts[end])
        weights = None if self.weights is None else self.weights[rows]
        starts = self.starts[first : end + 1] - rows.start
        part = Frontier(starts, self.rows[rows], self.response[rows], weights, self.classes)
        return self._knowing(part, slice(first, end))

    def positions(self, nodes: Bools) -> Ints:
        return np.flatnonzero(nodes.repeat(self.sizes))

    def _knowing(self, some: "Frontier", nodes: Bools | slice) -> "Frontier":
        """Pass on what has been worked out about some of the nodes."""
        known = ("weight", "mean", "sd", "shares")
        vars(some).update({name: getattr(self, name)[..., nodes] for name in known})
        return some

    def ranked(self) -> "Frontier":
        """With each response replaced by its mid-rank within its node."""
        order = np.lexsort((self.response, np.arange(len(self.sizes)).repeat(self.sizes)))
        fresh = run_starts(self.response[order])
        fresh[self.starts[:-1]] = True
        firsts = np.flatnonzero(fresh)
        counts = np.diff(firsts, append=len(order))
        ranks = np.empty(len(order))
        ranks[order] = (firsts + (counts + 1) / 2).repeat(counts)
        return Frontier(self.starts, self.rows, ranks - self.starts[:-1].repeat(self.sizes))

    def level(self, rules: Rules) -> Level:
        """What the searches need. Every node must vary."""
        if rules.criterion.statistics == "classes":
            indicators = self.response == np.arange(self.classes)[:, None]
            values = indicators - by_item(self.shares, self.sizes)
            noise = np.zeros(len(self.sizes))
        else:
            values = self.standardised()[None]
            if rules.criterion.statistics == "spread":
                values = np.concatenate([values, values * values - 1])
            # A response far from zero has lost digits, and its ties must still be seen as ties.
            noise = np.minimum(4 * np.finfo(float).eps * np.abs(self.mean) / self.sd, 1e-4)
        if self.weights is not None:
            weights = self.weights * by_item(self.sizes / self.weight, self.sizes)
            values = np.concatenate([values * weights, weights[None] - 1])
        statistics, unit = fixed_point(values, self.starts)
        weighted = self.weights is not None
        return Level(rules, self.starts, statistics, unit, 1e-10 + noise, self.shares, weighted)

    def _sum(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts[:-1])

    def _average(self, values: Floats) -> Floats:
        return self._sum(values if self.weights is None else values * self.weights) / self.weight
