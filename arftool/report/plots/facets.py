"""Which variables of a plot go on its axes, and how the others cut it into panels."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from arftool.arrays import Bools
from arftool.errors import UsageError
from arftool.model.condition import Condition, Rule, selected
from arftool.model.schema import Dataset, Schema, Variable
from arftool.output.wording import Wording
from arftool.prepare.dataset import predictor_indexes
from arftool.prepare.flags import named_like_arms
from arftool.report.plots.scale import scale_of
from arftool.words import capitalised

FEW_LEVELS = 4
MOST_ARMS = 6

Facet = list[tuple[str, Bools]]
"""Panels that share out the rows, each with its title."""


class View(Struct, frozen=True):
    """`x` against `y`, or against the response if there is no `y`."""

    x: int
    y: int | None = None
    facets: tuple[Facet, ...] = ()
    rule: Rule = ()
    """The subset to outline."""
    only: Rule = ()
    """Conditions that found no place in the panels. Only rows that meet them are shown."""


def given_indexes(schema: Schema, names: Sequence[str]) -> tuple[int, ...]:
    indexes = tuple(dict.fromkeys(predictor_indexes(schema, tuple(names), "--given")))
    if len(indexes) > 2:
        raise UsageError("--given takes one or two variables.")
    return indexes


def treatment_arm(predictors: Sequence[Variable]) -> int | None:
    """The first predictor that is named or labelled like a trial's arms."""
    for index, variable in enumerate(predictors):
        if named_like_arms(variable) and 2 <= len(variable.levels) <= MOST_ARMS:
            return index
    return None


def view_of_subset(dataset: Dataset, wording: Wording, rule: Rule, given: tuple[int, ...]) -> View:
    """Numbers go on the axes. A trial's arms, and factors with few levels, make the panels."""
    predictors = dataset.schema.predictors
    if not given and (arm := treatment_arm(predictors)) is not None:
        given = (arm,)
    conditions = {condition.variable: condition for condition in rule}

    def few(index: int) -> bool:
        return 0 < len(predictors[index].levels) <= FEW_LEVELS

    ranked = sorted(conditions, key=lambda i: (i in given, few(i), predictors[i].categorical))
    axes = ranked[:1] + [index for index in ranked[1:2] if index not in given and not few(index)]
    panels = [index for index in given if index not in axes]
    rest = [index for index in ranked if index not in axes + panels]
    if not panels and rest:
        panels.append(rest.pop(0))
    if len(panels) == 1 and len(rest) == 1:
        panels.append(rest.pop())
    both = len(panels) + bool(rest) > 1
    facets = [facet_of(dataset, wording, index, both, conditions.get(index)) for index in panels]
    left = tuple(conditions[index] for index in rest)
    if left and len(facets) < 2:
        facets.append(_met_or_not(dataset, wording, left))
        left = ()
    return View(axes[0], axes[1] if axes[1:] else None, tuple(facets), rule, left)


def facet_of(
    dataset: Dataset,
    wording: Wording,
    index: int,
    crossed: bool,
    condition: Condition | None = None,
) -> Facet:
    """A panel for each level, or for each side of the condition's bounds, or for each third."""
    variable, values = dataset.schema.predictors[index], dataset.columns[index]
    name = wording.predictor(index)
    scale = scale_of(variable, name, values, condition, slots=FEW_LEVELS if crossed else 9)
    if condition and len(variable.levels) > (FEW_LEVELS if crossed else MOST_ARMS):
        return _met_or_not(dataset, wording, (condition,))
    if scale.slotted and (variable.categorical or condition is None):
        places = scale.place(values)
        return [
            (f"{name} is missing" if at == scale.missing else f"{name}: {text}", places == at)
            for at, text in sorted(scale.ticks, key=lambda tick: tick[0] == scale.missing)
        ]
    parts = _sides(condition) if condition else _thirds(index, values)
    if not any(part.missing for part in parts):
        parts.append(Condition(index, levels=(), missing=True))
    panels = [(wording.rule((part,)), part.holds(values)) for part in parts]
    return [panel for panel in panels if panel[1].any()]


def _met_or_not(dataset: Dataset, wording: Wording, rule: Rule) -> Facet:
    met = selected(rule, dataset.columns)
    other = f"other {wording.predictor(rule[0].variable)}" if len(rule) == 1 else "the rest"
    return [(wording.rule(rule, brief=True), met), (capitalised(other), ~met)]


def _sides(condition: Condition) -> list[Condition]:
    index, sides = condition.variable, [condition]
    if condition.levels == ():
        return [Condition(index), condition]
    if condition.low is not None:
        sides.insert(0, Condition(index, high=condition.low, high_strict=not condition.low_strict))
    if condition.high is not None:
        sides.append(Condition(index, low=condition.high, low_strict=not condition.high_strict))
    return sides


def _thirds(index: int, values: np.ndarray) -> list[Condition]:
    observed = values[~np.isnan(values)]
    cuts = np.unique(np.quantile(observed, [1 / 3, 2 / 3], method="lower")).tolist()
    # These bounds are ours to choose, so long ones are shortened.
    short = [float(f"{cut:.3g}") if cut % 1 else cut for cut in cuts]
    close = np.abs(np.subtract(short, cuts)).max() < (cuts[-1] - cuts[0]) / 10
    bounds = [None, *(short if close else cuts), None]
    return [
        Condition(index, low, high, low_strict=True)
        for low, high in zip(bounds, bounds[1:], strict=False)
    ]
