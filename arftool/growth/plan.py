"""What the grower is asked to do, and how it asks whether to make a split."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from arftool.arrays import Bools, Floats, Ints
from arftool.growth.choosing import Picks
from arftool.growth.frontier import Frontier
from arftool.search.level import Rules
from arftool.search.scan import Found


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

    def without_rivals(self) -> "Plan":
        """For trees whose runners-up nobody reads, which are quicker to search."""
        return replace(self, rules=replace(self.rules, keep=1))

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
    """A level's winning splits, before they are made."""

    depth: int
    forced: bool
    min_size: int
    frontier: Frontier
    found: Found
    picks: Picks
    inside: Bools
    """For each of the frontier's rows, whether its node's split puts it inside."""
    inherited: Floats
    """Shaped (any, winners): what the verdict on each node's parent bequeathed."""


@dataclass(frozen=True)
class Verdict:
    """Which of the splits to make, figures to record with them, and what their children inherit.

    The last axis of each array is the winners.
    """

    made: Bools
    tests: Floats
    bequest: Floats


Examiner = Callable[[Offer], Verdict]
