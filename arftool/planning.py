"""From settings and data to the trees to grow: every default that depends on either."""

import math
from dataclasses import dataclass, replace
from typing import cast, get_args

import numpy as np

from arftool.arrays import Floats
from arftool.errors import ArfError, UsageError
from arftool.evidence.significance import Testing
from arftool.growth.plan import Plan
from arftool.model.schema import Dataset, Schema
from arftool.model.tree import Direction, Sought
from arftool.prepare.dataset import predictor_indexes
from arftool.search import criteria
from arftool.search.criteria import Criterion
from arftool.search.level import Rules
from arftool.search.predictors import Predictors
from arftool.settings import CLASS_CRITERIA, ENSEMBLES, OPTIONS, Settings

LARGEST = 1e100
RIVALS = 2
"""The runners-up that each node keeps."""


@dataclass(frozen=True)
class Question:
    """One tree to grow. It is grown on `sign` times the response, so that searches look high."""

    targets: tuple[str | None, ...]
    direction: Sought
    sign: int
    plan: Plan
    testing: Testing

    def response(self, data: Dataset) -> Floats:
        values = data.response if self.testing.classes else data.outcome(self.targets[0])
        return values if self.sign > 0 else -values


def with_defaults(settings: Settings, data: Dataset) -> Settings:
    """The settings, checked against the response, with the method's defaults filled in."""
    schema, rows = data.schema, len(data)
    method, categorical = settings.method, schema.response.categorical
    _check(settings, schema)
    if not 1 / LARGEST <= (size := max(data.response.max(), -data.response.min())) <= LARGEST:
        raise ArfError(
            f"{schema.response_name} reaches {size:.0e}, and its squares would be out of range. "
            f"Rescale it so that its largest value is from {1 / LARGEST:.0e} to {LARGEST:.0e}."
        )
    count = len(schema.predictors)
    sizes = {"ARF": 20, "CART": 7, "BOOST": 1, "FOREST": 1 if categorical else 5}
    defaults = {
        "direction": "low" if method == "NM" else "high",
        "criterion": "gini" if categorical else "variance",
        "min_size": sizes.get(method, max(20, math.ceil(rows / 20))),
        "min_split": 20 if method == "CART" else None,
        "max_depth": {"ARF": max(5, len(settings.varlist)), "BOOST": 3}.get(method),
        "cp": {"cp": 0.01, "cv": 0.001}.get(settings.prune),
        "mtry": math.isqrt(count) if categorical else max(count // 3, 1),
    }
    unset = {
        key: value
        for key, value in defaults.items()
        if getattr(settings, key) is None and method in OPTIONS[key].metadata["methods"]
    }
    settings = replace(settings, **unset)  # type: ignore[arg-type]
    assert settings.min_size
    needed = settings.min_size + 1 if method == "ARF" else 2 * settings.min_size
    if rows < needed:
        raise ArfError(
            f"There are {rows} rows to search, and a split needs {needed} at --min-size "
            f"{settings.min_size}. Lower --min-size, or use more rows."
        )
    return settings


def questions(settings: Settings, schema: Schema) -> list[Question]:
    targets: tuple[str | None, ...] = schema.targets or (None,)
    plan, direction = plan_for(settings, schema), cast(Sought, settings.direction)

    def testing(families: int, classes: tuple[int, ...]) -> Testing:
        kind = (schema.response.categorical, classes, settings.method == "ARF")
        return Testing(settings.significance, settings.alpha, families, *kind, settings.max_depth)

    if settings.method in ("CART", "PURITY"):
        codes = tuple(schema.response.levels.index(target) for target in schema.targets)
        return [Question(targets, direction, 1, plan, testing(len(targets), codes))]
    signs: list[Direction] = [each for each in get_args(Direction) if direction in (each, "both")]
    shared = testing(len(targets) * len(signs), ())
    return [
        Question((target,), each, 1 if each == "high" else -1, plan, shared)
        for target in targets
        for each in signs
    ]


def plan_for(settings: Settings, schema: Schema) -> Plan:
    criterion = _criterion(settings, len(schema.response.levels))
    keep = 1 if settings.method in ENSEMBLES else 1 + RIVALS
    prunes_by_impurity = settings.cp and criterion.statistics != "spread"
    on_ranks = settings.statistic == "median"
    return Plan(
        Rules(criterion, settings.min_size or 1, settings.quantiles, keep),
        classes=len(schema.response.levels) if criterion.statistics == "classes" else 0,
        min_split=settings.min_split or 2,
        max_depth=settings.max_depth,
        least_impurity=settings.cp or 0.0 if prunes_by_impurity and not on_ranks else 0.0,
        varlist=tuple(predictor_indexes(schema, settings.varlist, "--varlist")),
        on_ranks=on_ranks,
        mtry=settings.mtry if settings.mtry != len(schema.predictors) else None,
    )


def predictors_of(data: Dataset) -> Predictors:
    variables = data.schema.predictors
    levels = [max(len(each.levels), 1) if each.kind == "factor" else 0 for each in variables]
    return Predictors(data.columns, np.array(levels))


def _criterion(settings: Settings, classes: int) -> Criterion:
    if settings.method == "ARF":
        return Criterion(criteria.ActiveRegion(settings.lambda_, settings.fraction), intervals=True)
    if settings.criterion is None:
        return criteria.EXTREME
    # For two classes, Gini impurity is twice the variance of the 0/1 codes, which is quicker.
    name = "variance" if settings.criterion == "gini" and classes == 2 else settings.criterion
    return (criteria.PURITY if settings.method == "PURITY" else criteria.CART)[name]


def _check(settings: Settings, schema: Schema) -> None:
    name, classes = schema.response.name, len(schema.response.levels)
    if settings.criterion in CLASS_CRITERIA and not classes:
        raise UsageError(
            f"--criterion {settings.criterion} is for classes, and {name} is numeric. Use "
            f"variance, or add {name} to --factors."
        )
    fits = settings.criterion in (None, *CLASS_CRITERIA) or classes == 0
    if not fits and (settings.criterion, classes) != ("variance", 2):
        raise UsageError(
            f"--criterion {settings.criterion} is for numbers, and {name} is categorical. Use gini."
        )
    if settings.statistic == "median" and classes:
        raise UsageError(f"--statistic median is for numbers, and {name} is categorical.")
    if settings.method == "BOOST" and not classes:
        raise UsageError(
            f"arf boost needs a categorical response, and {name} is numeric. Use arf forest."
        )
    if (settings.mtry or 0) > len(schema.predictors):
        raise UsageError(f"--mtry can be at most {len(schema.predictors)}, the predictors in use.")
