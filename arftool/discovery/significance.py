"""Testing each split as it is made, with allowance for the whole search."""

from dataclasses import dataclass

import numpy as np

from arftool.arrays import Bools, Floats, Ints, ranges
from arftool.growth.plan import Decisions, ProposedSplits
from arftool.inference import tails
from arftool.inference.multiplicity import Candidates, log_tries
from arftool.outcomes import Outcome

WEAK_SPLIT = 1.645
"""The least first term of T at which ARF makes a split that is not significant."""
WEAK_LEVELS = 2
ROOT_SHARE = 0.7
TYPICAL_Z = 4.5
"""A z score near the threshold, at which to count tries for purposes other than a p-value."""
_HOPELESS = np.log(1000)
_CERTAIN = -800.0
"""A p-value whose log is surely below this is reported as the least there is, however found."""


@dataclass(frozen=True)
class Tester:
    """`mode` is the significance setting. `families` counts the trees that share alpha.

    `intervals` marks the ARF method, whose growth depends on the tests.
    """

    mode: str
    alpha: float
    families: int
    intervals: bool
    max_depth: int | None

    def test(self, proposed: ProposedSplits) -> Decisions:
        """Test the splits, and record for each target the inside's z, the adjusted p-value, and
        the log of the factor by which the search inflates a borderline p-value.

        Each depth has a share of alpha, which its nodes divide by size (Meinshausen 2008). A
        significant split hands its share down to its children (Wiens 2003), but one that is not
        significant blocks nothing. So a node inherits its root's size, the number of weak splits
        that lead to it, and for each depth above it the largest adjusted p from there down.
        """
        picks = proposed.picks
        nodes, inside = picks.node[: picks.winners], picks.inside[: picks.winners]
        size = proposed.frontier.sizes[nodes]
        root_size, weak = proposed.inherited[:2] if proposed.depth else (size, np.zeros(len(size)))
        targets = list(proposed.frontier.outcome.targets().values())
        chain = proposed.inherited[2:].reshape(-1, len(targets), len(size))

        shares = self._depth_shares(proposed.depth)
        searched = (proposed.found.distinct + _gapped(proposed) > 1).reshape(
            -1, len(proposed.frontier.sizes)
        )
        variables = 1 if proposed.forced else searched.sum(axis=0)[nodes]
        log_outer = np.log(self.families * variables * root_size / size)
        candidates = _candidates(proposed, size, inside)
        log_search = log_outer + log_tries(candidates, TYPICAL_Z, self.intervals)
        own_tests = (self._own_test(each, proposed, log_search) for each in targets)
        z, log_p = map(np.array, zip(*own_tests, strict=True))
        first_term = np.abs(z) * np.sqrt((size - inside) / (size - 1))

        if self.mode == "adjusted":
            deviate = np.sqrt(np.maximum(-2 * log_p - np.log(np.maximum(-4 * np.pi * log_p, 1)), 0))
            log_p = log_p + log_outer + log_tries(candidates, deviate, self.intervals)
            own = np.exp(np.clip(log_p, -690, 0)) / shares[::-1].cumsum()[::-1, None, None]
            chain = np.concatenate([chain, np.zeros((1, *z.shape))])
            p_adjusted = np.minimum(np.maximum(own, chain).min(axis=0), 1)
            chain = np.maximum(chain, p_adjusted)
            significant = p_adjusted[0] <= self.alpha
        else:
            p_adjusted = np.full(z.shape, np.nan)
            nominal = np.exp(tails.log_normal_tail(first_term[0])) <= self.alpha
            significant = nominal if self.mode == "nominal" else first_term[0] >= WEAK_SPLIT

        made = np.ones(len(nodes), bool)
        if self.intervals and not proposed.forced:
            made = significant | ((first_term[0] >= WEAK_SPLIT) & (weak < WEAK_LEVELS))
            weak = np.where(significant, 0, weak + 1)
        log_search = np.broadcast_to(log_search - np.log(shares[-1]), z.shape)
        for_children = np.vstack([root_size, weak, chain.reshape(-1, len(size))])
        return Decisions(made, np.vstack([z, p_adjusted, log_search]), for_children)

    def _depth_shares(self, depth: int) -> Floats:
        """The shares of alpha of the depths down to this one. Over all depths they add up to 1."""
        deeper, deepest = np.arange(1, depth + 1), self.max_depth
        shares = np.append(ROOT_SHARE, (1 - ROOT_SHARE) / (deeper * (deeper + 1)))
        return shares / (1 - (1 - ROOT_SHARE) / deepest if deepest else 1)

    def _own_test(
        self, outcome: Outcome, proposed: ProposedSplits, log_search: Floats
    ) -> tuple[Floats, Floats]:
        """The inside's z, and the log p of the higher side as if nothing had been searched."""
        picks = proposed.picks
        nodes, inside = picks.node[: picks.winners], picks.inside[: picks.winners]
        size, excess = outcome.sizes[nodes], outcome.excess(proposed.inside)[nodes]
        z = excess / np.sqrt(inside * (size - inside) / (size - 1))
        log_p = tails.log_normal_tail(np.abs(z))
        hopeful = (log_p + log_search < _HOPELESS) & (np.abs(z) > 0.5) & (self.mode == "adjusted")
        if hopeful.any() and log_p.min() < _CERTAIN:
            bound = outcome.log_p_bound(np.abs(excess), np.minimum(inside, size - inside))
            hopeful &= bound + log_search > _CERTAIN
        if hopeful.any():
            positions = ranges(outcome.starts[nodes[hopeful]], size[hopeful])
            higher = proposed.inside.take(positions) == (z[hopeful] > 0).repeat(size[hopeful])
            log_p[hopeful] = outcome.take(positions, size[hopeful]).log_p(higher)
        return z, log_p


def _gapped(proposed: ProposedSplits) -> Bools:
    """Which numeric segments have missing values. A factor counts them among its levels."""
    sizes = proposed.frontier.sizes
    gapped = (proposed.found.observed.reshape(-1, len(sizes)) < sizes).ravel()
    gapped[proposed.found.levels[0]] = False
    return gapped


def _candidates(proposed: ProposedSplits, size: Ints, inside: Ints) -> Candidates:
    picks, winners = proposed.picks, slice(proposed.picks.winners)
    segment, observed = picks.segment[winners], picks.observed[winners]
    span, distinct = proposed.found.span[segment], proposed.found.distinct[segment]
    spanned = proposed.found.end[segment] - proposed.found.begin[segment]
    # A split of the missing rows from the others has no neighbours, as if its step were the node.
    alone = (span == 0) | (span == distinct)
    step = np.maximum(spanned / np.maximum(span, 1), observed / np.maximum(distinct, 1))
    return Candidates(
        size=size,
        inside=inside,
        span=span,
        distinct=distinct,
        step=np.where(alone, size, step),
        shortest=np.maximum(proposed.min_size * distinct // size * (observed == size), 1),
        factor=picks.factor[winners],
        interior=(picks.begin[winners] > 0) & (picks.end[winners] < observed),
        gapped=observed < size,
    )
