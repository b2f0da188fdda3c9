"""From significant splits to a short list of distinct subsets, for one target and direction."""

import math
from collections.abc import Iterable
from functools import reduce
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from arftool.arrays import Bools, Ints, index_type
from arftool.discovery.refinement import DILUTION_Z, halves, refined
from arftool.discovery.scored_rows import ScoredRows
from arftool.discovery.simplifying import simplified
from arftool.discovery.subset_tests import SubsetTests
from arftool.model.condition import Rule, selected, variables_of
from arftool.workers import Workers

MOST_REFINED = 30
"""Only this many of the best-ranked splits are refined and listed."""
ALIKE = 0.8
"""Two subsets that share this much of their rows are one."""
STANDS_OUT_Z = 3.0
THREAD_ROWS = 50_000
"""Refinement gains from threads only past this many rows."""


class Seed(Struct, frozen=True):
    """The side that a significant split favours. `node` is that side, or the root if the tree
    passed the split over. `parent` is the rule of the rows that were split."""

    node: int
    rule: Rule
    parent: Rule
    variable: int
    others: tuple[int, ...]
    """Variables that competed on the way to the node, or for its own split."""
    z: float
    p_adjusted: float


class Finding(Struct, frozen=True):
    """A subset before it is ranked among those of other targets and directions."""

    seed: Seed
    rule: Rule
    rows: Ints
    mean: float
    distance: float
    """Standard errors from the whole data's mean, in the direction sought."""
    local: bool
    log_nominal: float = math.nan
    log_adjusted: float = math.nan
    """The logs of its own p-values, if it has been tested."""

    def inside(self, size: int) -> Bools:
        """Its rows, as a mask of so many."""
        inside = np.zeros(size, bool)
        inside[self.rows] = True
        return inside


def findings(
    seeds: list[Seed], scored: ScoredRows, tests: SubsetTests | None, refine: bool, workers: Workers
) -> list[Finding]:
    """Seeds come strongest split first, which decides the node that alike subsets are put to.

    With `tests`, a subset that fails its own is local.
    """
    known: dict[Rule, tuple[float, float]] = {}

    def tested(finding: Finding) -> Finding:
        if finding.local or tests is None:
            return finding
        if finding.rule not in known:
            known[finding.rule] = tests.log_p(finding.rule, finding.inside(len(scored.score)))
        nominal, adjusted = known[finding.rule]
        fails = adjusted > math.log(tests.alpha)
        return replace(finding, local=fails, log_nominal=nominal, log_adjusted=adjusted)

    def follow(seed: Seed) -> list[Finding]:
        finding = _measured(seed, seed.rule, selected(seed.rule, scored.columns), scored)
        better: Iterable[Finding] = map(
            tested, _refined(seed, scored) if refine and not finding.local else []
        )
        better = (each for each in better if scored.outcome.can_measure(each.rows))
        return [each for each in better if not each.local] or [tested(finding)]

    found = list(chain(*workers.map(follow, seeds, len(scored.score) > THREAD_ROWS)))
    found = [each for each in found if scored.outcome.can_measure(each.rows)]
    found.sort(key=lambda finding: (finding.local, -round(finding.distance, 6)))
    return _distinct(found, scored) if refine and len(found) > 1 else found


def _refined(seed: Seed, scored: ScoredRows) -> list[Finding]:
    scored = scored.about(variables_of(seed.rule))
    rule, inside = refined(seed.rule, seed.variable, seed.others, scored)
    parts = halves(rule, inside, scored) or ()
    masks = [selected(part, scored.columns) for part in parts]
    if not parts or min(map(np.count_nonzero, masks)) < scored.min_size:
        return [_measured(seed, *simplified(rule, inside, scored), scored)]
    # Each half is refitted with the other made to look ordinary, so that they stay apart.
    ordinary = (scored.moments - scored.among(inside)).mean
    views = [scored.levelled(mask, ordinary) for mask in masks[::-1]]
    return [
        _measured(seed, *refined(part, seed.variable, seed.others, view), scored)
        for part, view in zip(parts, views, strict=True)
    ]


def _measured(seed: Seed, rule: Rule, inside: Bools, scored: ScoredRows) -> Finding:
    own, whole = scored.among(rows := np.flatnonzero(inside)), scored.moments
    variance = scored.about(variables_of(rule)).variance(whole)
    distance = (own.mean - whole.mean) * math.sqrt(own.weight / variance)
    z = distance * math.sqrt((whole.weight - 1) / max(whole.weight - own.weight, 1e-9))
    rows = rows.astype(index_type(len(inside)))
    return Finding(seed, rule, rows, own.mean, distance, z < min(STANDS_OUT_Z, seed.z - 1e-3))


def _distinct(ranked: list[Finding], scored: ScoredRows) -> list[Finding]:
    """Drop a subset that repeats a better one, or that owes its mean to more extreme ones."""
    kept: list[tuple[Finding, Bools]] = []
    for finding in ranked:
        inside = finding.inside(len(scored.score))
        own = scored.about(variables_of(finding.rule))
        if not any(_repeats(finding, inside, *better, own) for better in kept):
            kept.append((finding, inside))

    background = scored.among(~reduce(np.logical_or, (inside for _, inside in kept)))
    explained, needed = np.zeros(len(scored.score), bool), set()
    for finding, inside in sorted(kept, key=lambda each: -each[0].mean):
        rest = inside & ~explained
        mostly_its_own = np.count_nonzero(rest) >= ALIKE * len(finding.rows)
        least_z = STANDS_OUT_Z / 2 if finding is ranked[0] else DILUTION_Z
        own = scored.about(variables_of(finding.rule))
        if mostly_its_own or own.contrast(scored.among(rest), background) > least_z:
            needed.add(id(finding))
            explained |= inside & (not finding.local)
    return [finding for finding, _ in kept if id(finding) in needed]


def _repeats(
    finding: Finding, inside: Bools, better: Finding, outer: Bools, scored: ScoredRows
) -> bool:
    shared = np.count_nonzero(inside & outer)
    if shared >= ALIKE * (len(finding.rows) + len(better.rows) - shared):
        return True
    if shared < ALIKE * len(finding.rows):
        return False
    return (
        scored.contrast(scored.among(inside & outer), scored.among(outer & ~inside)) < STANDS_OUT_Z
    )
