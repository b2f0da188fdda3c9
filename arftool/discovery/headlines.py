"""The few findings to lead with, each of which tells something that the better ones do not."""

import math

import numpy as np

from arftool.arrays import Bools, count
from arftool.discovery.scored_rows import ScoredRows
from arftool.discovery.selection import ALIKE, STANDS_OUT_Z, Finding
from arftool.model.condition import variables_of

MOST_HEADLINES = 5
MOST_OVERLAP = 0.5
"""Of the Jaccard index of two headline subsets."""
FRESH = 0.2
"""The share of a subset that must lie outside all better ones, unless it is a core."""
CORE_EXCESS = 1.25
"""A core's excess over the overall mean is at least this many times that of what holds it."""
_HIGH_FIRST = 0.12
_APART_Z = 4.0


def stories(ranked: list[Finding], scored: ScoredRows) -> list[Finding]:
    """Of one target's and direction's findings, those that add rows or are a clear core."""
    told: list[tuple[Finding, Bools]] = []
    covered = ~scored.everyone
    for finding in (each for each in ranked if not each.local):
        inside, scored = finding.inside(len(covered)), scored.about(variables_of(finding.rule))
        if len(told) == MOST_HEADLINES or any(overlaps(inside, rows) for _, rows in told):
            continue
        if any(_another_step(finding, inside, *better) for better in told):
            continue
        if (
            not told
            or _adds_rows(inside, covered, scored)
            or _is_core(finding, inside, told, scored)
        ):
            told.append((finding, inside))
            covered = covered | inside
    return [finding for finding, _ in told]


def mirror_images(by_direction: list[tuple[int, ScoredRows, list[Finding]]]) -> set[int]:
    """The ids of the findings that only say again, the other way round, what a better one does.

    Each entry has a direction's sign, its rows and its findings. Of two that are about as strong,
    the high one is kept.
    """

    def strength(entry: tuple[int, ScoredRows, Finding]) -> tuple[bool, float]:
        sign, scored, finding = entry
        share = scored.among(finding.rows).weight / scored.moments.weight
        z = finding.distance / math.sqrt(max(1 - share, 1e-9))
        return finding.local, -round(z * (1 + _HIGH_FIRST * (sign > 0)), 6)

    entries = [(sign, scored, each) for sign, scored, found in by_direction for each in found]
    kept: dict[int, list[Finding]] = {1: [], -1: []}
    repeats = set()
    for sign, scored, finding in sorted(entries, key=strength):
        inside, repeated = finding.inside(len(scored.score)), False
        if kept[-sign]:
            others = ~np.logical_or.reduce([each.inside(len(inside)) for each in kept[-sign]])
            scored = scored.about(variables_of(finding.rule))
            z = scored.contrast(scored.among(inside & others), scored.among(others & ~inside))
            repeated = z < _APART_Z or any(_same_slope(finding, each) for each in kept[-sign])
        if repeated:
            repeats.add(id(finding))
        else:
            kept[sign].append(finding)
    return repeats


def _same_slope(one: Finding, other: Finding) -> bool:
    """Whether the two are the ends of one variable."""
    cuts = [x for x in (*one.rule, *other.rule) if x.levels is None and None in (x.low, x.high)]
    return (
        len(one.rule) == len(other.rule) == 1
        and len(cuts) == 2
        and cuts[0].variable == cuts[1].variable
    )


def overlaps(one: Bools, other: Bools) -> bool:
    """Whether two sets of rows are too alike for both to be headlines."""
    return count(one & other) > MOST_OVERLAP * count(one | other)


def beyond_trend(finding: Finding, first: Finding, rises: bool, scored: ScoredRows) -> bool:
    """Whether a range of a variable is more than a lesser step of the trend that `first` tops."""
    scored = scored.about(variables_of(finding.rule))
    values = scored.columns[finding.rule[0].variable] * (1 if rises else -1)
    inside, own = finding.inside(len(values)), values.take(finding.rows)
    if np.isnan(own).all():
        return True
    further = (values > np.nanmax(own)) & ~first.inside(len(values))
    return scored.contrast(scored.among(inside), scored.among(further)) > STANDS_OUT_Z


def _another_step(finding: Finding, inside: Bools, better: Finding, rows: Bools) -> bool:
    """Whether a subset only moves a better one's cuts, up or down the same slope."""
    nested = count(inside & rows) >= ALIKE * min(len(finding.rows), len(better.rows))
    ranges = [each for each in (*finding.rule, *better.rule) if each.levels is None]
    cuts = bool(ranges) and all(each.low is None or each.high is None for each in ranges)
    return (
        nested and cuts and {x.variable for x in finding.rule} <= {x.variable for x in better.rule}
    )


def _adds_rows(inside: Bools, covered: Bools, scored: ScoredRows) -> bool:
    fresh = scored.among(inside & ~covered)
    return (
        fresh.count >= FRESH * count(inside)
        and fresh.mean > scored.moments.mean
        and scored.contrast(fresh, scored.among(~(inside | covered))) > STANDS_OUT_Z
    )


def _is_core(
    finding: Finding, inside: Bools, told: list[tuple[Finding, Bools]], scored: ScoredRows
) -> bool:
    """It lies within a better subset, and is clearly more extreme than any that has much of it."""
    shares = [count(inside & rows) / len(finding.rows) for _, rows in told]
    overall = scored.moments.mean
    return max(shares) >= ALIKE and all(
        finding.mean - overall >= CORE_EXCESS * (outer.mean - overall)
        and scored.contrast(scored.among(inside), scored.among(rows & ~inside)) > STANDS_OUT_Z
        for (outer, rows), share in zip(told, shares, strict=True)
        if share >= 2 * FRESH
    )
