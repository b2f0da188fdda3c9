"""Testing each split as it is made, with allowance for the whole search."""

from dataclasses import dataclass

import numpy as np

from arftool.arrays import Bools, Floats, Ints, ranges, starts_of
from arftool.evidence import tails
from arftool.evidence.multiplicity import Candidates, log_tries
from arftool.growth.plan import Offer, Verdict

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
class Testing:
    """`mode` is the significance setting. `families` counts the trees that share alpha.

    `classes` are the codes tested in turn in a tree of classes. `binary` marks a response with
    two values, and `intervals` the ARF method, whose growth depends on the tests.
    """

    mode: str
    alpha: float
    families: int
    binary: bool
    classes: tuple[int, ...]
    intervals: bool
    max_depth: int | None

    def examine(self, offer: Offer) -> Verdict:
        """Test the splits, and record for each target the inside's z, the adjusted p-value, and
        the log of the factor by which the search inflates a borderline p-value.

        Each depth has a share of alpha, which its nodes divide by size (Meinshausen 2008). A
        significant split hands its share down to its children (Wiens 2003), but one that is not
        significant blocks nothing. So a node inherits its root's size, the number of weak splits
        that lead to it, and for each depth above it the largest adjusted p from there down.
        """
        picks = offer.picks
        nodes, inside = picks.node[: picks.winners], picks.inside[: picks.winners]
        size = offer.frontier.sizes[nodes]
        root_size, weak = offer.inherited[:2] if offer.depth else (size, np.zeros(len(size)))
        chain = offer.inherited[2:].reshape(-1, max(len(self.classes), 1), len(size))

        shares = self._depth_shares(offer.depth)
        searched = (offer.found.distinct + _gapped(offer) > 1).reshape(
            -1, len(offer.frontier.sizes)
        )
        variables = 1 if offer.forced else searched.sum(axis=0)[nodes]
        log_outer = np.log(self.families * variables * root_size / size)
        candidates = _candidates(offer, size, inside)
        log_search = log_outer + log_tries(candidates, TYPICAL_Z, self.intervals)
        z, log_p = self._own_tests(offer, nodes, size, inside, log_search)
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
        if self.intervals and not offer.forced:
            made = significant | ((first_term[0] >= WEAK_SPLIT) & (weak < WEAK_LEVELS))
            weak = np.where(significant, 0, weak + 1)
        log_search = np.broadcast_to(log_search - np.log(shares[-1]), z.shape)
        bequest = np.vstack([root_size, weak, chain.reshape(-1, len(size))])
        return Verdict(made, np.vstack([z, p_adjusted, log_search]), bequest)

    def _depth_shares(self, depth: int) -> Floats:
        """The shares of alpha of the depths down to this one. Over all depths they add up to 1."""
        deeper, deepest = np.arange(1, depth + 1), self.max_depth
        shares = np.append(ROOT_SHARE, (1 - ROOT_SHARE) / (deeper * (deeper + 1)))
        return shares / (1 - (1 - ROOT_SHARE) / deepest if deepest else 1)

    def _own_tests(
        self, offer: Offer, nodes: Ints, size: Ints, inside: Ints, log_search: Floats
    ) -> tuple[Floats, Floats]:
        """The inside's z, and the log p of the higher side as if nothing had been searched."""
        frontier = offer.frontier

        def by_node(values: np.ndarray) -> np.ndarray:
            totals = np.add.reduceat(values, frontier.starts[:-1], axis=-1, dtype=np.float64)
            return totals[..., nodes]

        spread = np.sqrt(inside * (size - inside) / (size - 1))
        if self.classes or self.binary:
            codes = np.array(self.classes)[:, None]
            event = frontier.response == codes if len(codes) else frontier.centred()[None] > 0
            events, hits = by_node(event), by_node(event & offer.inside)
            sd = np.sqrt(np.maximum(events * (size - events), 1)) / size
            z = (hits - inside * events / size) / (sd * spread)
        else:
            standardised = frontier.standardised()
            z = by_node(standardised * offer.inside)[None] / spread
        log_p = tails.log_normal_tail(np.abs(z))
        hopeful = (log_p + log_search < _HOPELESS) & (np.abs(z) > 0.5)
        if not (self.classes or self.binary) and log_p.min() < _CERTAIN:
            fewer, largest = np.minimum(inside, size - inside), np.abs(standardised).max()
            bound = tails.log_bernstein_tail(np.abs(z) * spread, fewer, largest)
            hopeful &= bound + log_search > _CERTAIN
        if self.mode != "adjusted" or not hopeful.any():
            return z, log_p
        which, higher = hopeful.nonzero()[1], z[hopeful] > 0
        if self.classes or self.binary:
            drawn = np.where(higher, inside[which], (size - inside)[which])
            hits = np.where(higher, hits[hopeful], (events - hits)[hopeful])
            log_p[hopeful] = tails.log_hypergeometric_tail(
                hits, drawn, events[hopeful], size[which]
            )
        else:
            log_p[hopeful] = _numeric_tails(offer, standardised, nodes[which], higher)
        return z, log_p


def _numeric_tails(
    offer: Offer, standardised: Floats, nodes: Ints, inside_is_higher: Bools
) -> Floats:
    frontier, sizes = offer.frontier, offer.frontier.sizes[nodes]
    positions = ranges(frontier.starts[nodes], sizes)
    higher = offer.inside.take(positions) == inside_is_higher.repeat(sizes)
    return tails.log_numeric_tail(standardised.take(positions), higher, starts_of(sizes))


def _gapped(offer: Offer) -> Bools:
    """Which numeric segments have missing values. A factor counts them among its levels."""
    sizes = offer.frontier.sizes
    gapped = (offer.found.observed.reshape(-1, len(sizes)) < sizes).ravel()
    gapped[offer.found.levels[0]] = False
    return gapped


def _candidates(offer: Offer, size: Ints, inside: Ints) -> Candidates:
    picks, winners = offer.picks, slice(offer.picks.winners)
    segment, observed = picks.segment[winners], picks.observed[winners]
    span, distinct = offer.found.span[segment], offer.found.distinct[segment]
    spanned = offer.found.end[segment] - offer.found.begin[segment]
    # A split of the missing rows from the others has no neighbours, as if its step were the node.
    alone = (span == 0) | (span == distinct)
    step = np.maximum(spanned / np.maximum(span, 1), observed / np.maximum(distinct, 1))
    return Candidates(
        size=size,
        inside=inside,
        span=span,
        distinct=distinct,
        step=np.where(alone, size, step),
        shortest=np.maximum(offer.min_size * distinct // size * (observed == size), 1),
        factor=picks.factor[winners],
        interior=(picks.begin[winners] > 0) & (picks.end[winners] < observed),
        gapped=observed < size,
    )
