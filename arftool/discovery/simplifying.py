"""Leaving out the parts of a rule that a reader would not miss.

With enough rows every condition is significant, so each must also be worth its words.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import structs

from arftool.arrays import Bools, count
from arftool.discovery.refinement import DILUTION_Z
from arftool.discovery.scored_rows import ScoredRows
from arftool.model.condition import Condition, Rule

CONDITION_WORTH = 0.05
"""The share of a subset's excess over the overall mean that a condition must account for."""
BOUND_WORTH = 0.03
LEVEL_WORTH = 0.015
"""What each level of a list must add to that, past the first `FREE_LEVELS`."""
FREE_LEVELS = 4
MOST_WORTH = 0.5


def simplified(rule: Rule, inside: Bools, scored: ScoredRows) -> tuple[Rule, Bools]:
    """The rule without the conditions and bounds that add too little, and its rows."""

    def excess(rows: Bools) -> float:
        return scored.among(rows).mean - scored.moments.mean

    rule, inside = _without_chance_range(rule, inside, scored)
    met = {each: each.holds(scored.columns[each.variable]) for each in rule}
    while (own := excess(inside)) > 0:
        options = []
        for simpler, worth in _simpler(rule):
            met |= {x: x.holds(scored.columns[x.variable]) for x in simpler if x not in met}
            rows = np.logical_and.reduce([met[each] for each in simpler])
            options.append(((1 - excess(rows) / own) / worth, simpler, rows))
        if not options or (best := min(options, key=lambda each: round(each[0], 6)))[0] >= 1:
            break
        _, rule, inside = best
    return rule, inside


def _without_chance_range(rule: Rule, inside: Bools, scored: ScoredRows) -> tuple[Rule, Bools]:
    """Where missing rows are too few for a split, the search makes up their number with a range
    that happens to be high. That range goes, though the subset is then under the least size."""
    for place, condition in enumerate(rule):
        if condition.missing and condition.levels is None:
            missing = inside & np.isnan(scored.columns[condition.variable])
            others = scored.among(inside & ~missing)
            chance = scored.contrast(others, scored.among(~inside)) < DILUTION_Z
            if (
                chance
                and count(missing) >= others.count
                and scored.among(missing).mean > scored.moments.mean
            ):
                alone = Condition(condition.variable, levels=(), missing=True)
                return (*rule[:place], alone, *rule[place + 1 :]), missing
    return rule, inside


def _simpler(rule: Rule) -> Iterator[tuple[Rule, float]]:
    """Each rule with one part fewer, and what that part must be worth."""
    for place, condition in enumerate(rule):

        def changed(*new: Condition, place: int = place) -> Rule:
            return (*rule[:place], *new, *rule[place + 1 :])

        if len(rule) > 1:
            listed = max(len(condition.levels or ()) - FREE_LEVELS, 0)
            yield changed(), min(CONDITION_WORTH + LEVEL_WORTH * listed, MOST_WORTH)
        if condition.low is not None and condition.high is not None:
            yield changed(structs.replace(condition, low=None, low_strict=False)), BOUND_WORTH
            yield changed(structs.replace(condition, high=None, high_strict=False)), BOUND_WORTH
