"""A numeric response that is searched and tested by its ranks, and summed up by its median."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from arftool.arrays import Floats, run_starts
from arftool.inference.intervals import ORDINARY, Interval, sign_test
from arftool.model.tree import Node
from arftool.outcomes.mean import Mean
from arftool.outcomes.terms import Terms
from arftool.splitting.criteria import Statistics
from arftool.splitting.nodes import Scores
from arftool.workers import lazy


class MedianTerms(Terms):
    def of_node(self, node: Node) -> float:
        return node.median


@dataclass(frozen=True)
class Median(Mean):
    terms: ClassVar[Terms] = MedianTerms(
        average="median",
        measure="median {}",
        guess="overall median",
        search_remark=" The search ran on the ranks of the response, and medians are reported.",
    )
    additive: ClassVar[bool] = False

    def standardised(self) -> Floats:
        return self._ranks.standardised()

    def scores(self, statistics: Statistics) -> Scores:
        return self._ranks.scores(statistics)

    def estimate(self) -> float:
        return float(np.median(self.values))

    def interval(self, below: float = ORDINARY, above: float = ORDINARY) -> Interval:
        return sign_test(self.values, below, above)

    @lazy
    def _ranks(self) -> Mean:
        """Each row's mid-rank in its node: the weight below it, and half of that tied with it."""
        node = np.arange(len(self.sizes)).repeat(self.sizes)
        order = np.lexsort((self.values, node))
        fresh = run_starts(self.values[order]) | run_starts(node)
        edges = before = np.append(np.flatnonzero(fresh), len(order))
        firsts = self.starts[:-1]
        if self.weights is not None:
            running = np.append(0, self.weights[order].cumsum())
            before, firsts = running[edges], running[firsts]
        ranks = np.empty(len(order))
        ranks[order] = ((before[:-1] + before[1:] + 1) / 2).repeat(np.diff(edges))
        return Mean(ranks - firsts.repeat(self.sizes), self.starts, self.weights)

    def _spread(self, weight: Floats, sd: Floats) -> Floats:
        """Ranks are spread in proportion to the node's size."""
        return weight
