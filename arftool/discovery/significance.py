"""Deciding on each split as it is made, with allowance for the whole search."""

import numpy as np
from msgspec import Struct

from arftool.arrays import Floats
from arftool.discovery.depth_tests import DepthTests, TestedSplits
from arftool.discovery.root_tests import RootTests
from arftool.discovery.sharing import Inheritance
from arftool.discovery.winner_tests import WinnerTests
from arftool.growth.plan import Decisions, ProposedSplits
from arftool.inference.tails import log_normal_tail
from arftool.outcomes import Outcome, tested

WEAK_SPLIT = 1.645
"""The least first term of T at which ARF makes a split that is not significant."""
WEAK_LEVELS = 2


class Tester(Struct, frozen=True):
    """`mode` is the significance setting. Alpha is shared by `targets` × `signs` trees.

    `intervals` marks the ARF method, whose growth depends on the tests.
    """

    mode: str
    alpha: float
    targets: int
    signs: int
    intervals: bool
    max_depth: int | None
    inflations: tuple[Floats | None, ...] = ()
    """For each target, those of the predictors, once the data is known."""

    def test(self, roots: list[RootTests], proposed: ProposedSplits) -> Decisions:
        """Test the splits, and record the inside's z and then the adjusted p, for each target.

        `roots` receives each target's tests of the variables at the root.
        """
        picks, outcomes = proposed.picks, list(proposed.frontier.outcome.targets().values())
        size = proposed.frontier.sizes[picks.node[: picks.winners]]
        inherited = Inheritance.unpacked(proposed.inherited, size.astype(float), len(outcomes))
        splits = [self._test(proposed, inherited, *each, roots) for each in enumerate(outcomes)]
        z = np.array([each.z for each in splits])
        p_adjusted = np.array([each.p_adjusted for each in splits])

        first_term = np.abs(z[0]) * np.sqrt((size - splits[0].inside) / (size - 1))
        if self.mode == "none":
            significant = first_term >= WEAK_SPLIT
        else:
            own = p_adjusted[0] if self.mode == "adjusted" else np.exp(log_normal_tail(first_term))
            significant = own <= self.alpha
        made, weak = np.ones(len(size), bool), inherited.weak
        if self.intervals and not proposed.forced:
            made = significant | ((first_term >= WEAK_SPLIT) & (weak < WEAK_LEVELS))
            weak = np.where(significant, 0, weak + 1)
        for_children = inherited.packed(weak, p_adjusted)
        return Decisions(made, np.concatenate([z, p_adjusted]), for_children, splits[0].instead)

    def _test(
        self,
        proposed: ProposedSplits,
        inherited: Inheritance,
        target: int,
        outcome: Outcome,
        roots: list[RootTests],
    ) -> TestedSplits:
        winners = WinnerTests.of(proposed, tested(outcome), self.inflations[target])
        size, inside = winners.candidates.size, winners.candidates.inside
        if self.mode != "adjusted":
            return TestedSplits(winners.z, inside, np.full(len(size), np.nan))
        # Trees that look high and low have the same root, and so share its tests.
        signs = self.signs if proposed.depth else 1
        log_nodes = np.log(self.targets * signs * inherited.root_size / size)

        def adjusted(log_p: Floats) -> Floats:
            return inherited.adjusted(log_p + log_nodes, target, self.max_depth)

        # ARF's search summed the outcome's own weighted scores, which are not of mean square 1.
        unit = 1.0 if winners.outcome is outcome else winners.outcome.figures.sd
        return DepthTests(winners, adjusted, self.alpha, self.signs // signs, unit).splits(roots)
