"""From significant splits to a short list of distinct subsets, for one target and direction."""

import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from arftool.arrays import Bools, Ints
from arftool.evidence.field import Field
from arftool.evidence.refinement import DILUTION_Z, halves, refined
from arftool.model.condition import Rule, selected
from arftool.workers import Workers

MOST_REFINED = 30
"""Only this many of the best-ranked splits are refined and listed."""
ALIKE = 0.8
"""Two subsets that share this much of their rows are one."""
STANDS_OUT_Z = 3.0
THREAD_ROWS = 50_000
"""Refinement gains from threads only past this many rows."""


@dataclass(frozen=True)
class Seed:
    """A significant split's favoured node. `lead` is its index among the leads."""

    lead: int
    rule: Rule
    variable: int
    others: tuple[int, ...]
    """Variables that competed on the way to the node, or for its own split."""
    z: float


@dataclass(frozen=True)
class Finding:
    seed: Seed
    rule: Rule
    rows: Ints
    mean: float
    distance: float
    """Standard errors from the whole data's mean, in the direction sought."""
    local: bool


def findings(seeds: list[Seed], field: Field, refine: bool, workers: Workers) -> list[Finding]:
    """Seeds come strongest split first, which decides the node that alike subsets are put to."""

    def follow(seed: Seed) -> list[Finding]:
        finding = _measured(seed, seed.rule, selected(seed.rule, field.columns), field)
        better = _refined(seed, field) if refine and not finding.local else []
        return [each for each in better if not each.local] or [finding]

    found = [
        each for some in workers.map(follow, seeds, len(field.score) > THREAD_ROWS) for each in some
    ]
    found.sort(key=lambda finding: -round(finding.distance, 6))
    return _distinct(found, field) if refine and len(found) > 1 else found


def _refined(seed: Seed, field: Field) -> list[Finding]:
    rule, inside = refined(seed.rule, seed.variable, seed.others, field)
    parts = halves(rule, inside, field) or ()
    masks = [selected(part, field.columns) for part in parts]
    if not parts or min(map(np.count_nonzero, masks)) < field.min_size:
        return [_measured(seed, rule, inside, field)]
    # Each half is refitted with the other made to look ordinary, so that they stay apart.
    ordinary = (field.moments - field.among(inside)).mean
    views = [replace(field, score=np.where(mask, ordinary, field.score)) for mask in masks[::-1]]
    return [
        _measured(seed, *refined(part, seed.variable, seed.others, view), field)
        for part, view in zip(parts, views, strict=True)
    ]


def _measured(seed: Seed, rule: Rule, inside: Bools, field: Field) -> Finding:
    rows, size = np.flatnonzero(inside), len(inside)
    mean = float(field.score.take(rows).sum()) / len(rows)
    distance = (mean - field.moments.mean) * math.sqrt(len(rows) / field.moments.variance)
    z = distance * math.sqrt((size - 1) / (size - len(rows)))
    return Finding(seed, rule, rows, mean, distance, z < min(STANDS_OUT_Z, seed.z - 1e-3))


def _distinct(ranked: list[Finding], field: Field) -> list[Finding]:
    """Drop a subset that repeats a better one, or that owes its mean to more extreme ones."""
    kept: list[tuple[Finding, Bools]] = []
    for finding in ranked:
        inside = np.zeros(len(field.score), bool)
        inside[finding.rows] = True
        if not any(_repeats(finding, inside, *better, field) for better in kept):
            kept.append((finding, inside))

    background = field.among(~reduce(np.logical_or, (inside for _, inside in kept)))
    explained, needed = np.zeros(len(field.score), bool), set()
    for finding, inside in sorted(kept, key=lambda each: -each[0].mean):
        rest = inside & ~explained
        mostly_its_own = np.count_nonzero(rest) >= ALIKE * len(finding.rows)
        least_z = STANDS_OUT_Z / 2 if finding is ranked[0] else DILUTION_Z
        if mostly_its_own or field.contrast(field.among(rest), background) > least_z:
            needed.add(id(finding))
            explained |= inside
    return [finding for finding, _ in kept if id(finding) in needed]


def _repeats(finding: Finding, inside: Bools, better: Finding, outer: Bools, field: Field) -> bool:
    shared = np.count_nonzero(inside & outer)
    if shared >= ALIKE * (len(finding.rows) + len(better.rows) - shared):
        return True
    if shared < ALIKE * len(finding.rows):
        return False
    return field.contrast(field.among(inside & outer), field.among(outer & ~inside)) < STANDS_OUT_Z
