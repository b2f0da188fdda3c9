"""From settings and data to the trees to grow: every default that depends on either."""

import math
from dataclasses import replace
from typing import Any, cast, get_args

import numpy as np
from msgspec import Struct

from arftool.discovery.depth_tests import ROOT_BINS
from arftool.discovery.significance import Tester
from arftool.errors import ArfError, UsageError
from arftool.growth.plan import Plan
from arftool.model.schema import Dataset, Schema
from arftool.model.tree import Direction, Sought
from arftool.options.settings import ENSEMBLES, OPTIONS, Settings
from arftool.outcomes import Outcome, outcome_for, outcome_of
from arftool.prepare.dataset import predictor_indexes
from arftool.splitting import criteria
from arftool.splitting.criteria import Criterion
from arftool.splitting.nodes import SplitRules
from arftool.splitting.predictors import Predictors

RIVALS = 2
"""The runners-up that each node keeps."""


class TreeSpec(Struct, frozen=True):
    """One tree to grow. It is grown on the response turned by `sign`, so that it looks high.

    A `shared` tree is grown on the whole response, and tested for each of its `targets`.
    """

    targets: tuple[str | None, ...]
    shared: bool
    direction: Sought
    sign: int
    plan: Plan
    tester: Tester

    def grown_on(self, whole: Outcome) -> Outcome:
        """The outcome that this tree is grown on, given the whole response."""
        return whole if self.shared else whole.target(self.targets[0]).turned(self.sign)


def with_defaults(settings: Settings, data: Dataset) -> Settings:
    """The settings, checked against the response, with the method's defaults filled in."""
    schema, rows, method = data.schema, len(data), settings.method
    outcome = outcome_of(data, settings.statistic)
    outcome.check(settings, schema.response.name)
    count = len(schema.predictors)
    if (settings.mtry or 0) > count:
        raise UsageError(f"--mtry can be at most {count}, the predictors in use.")
    own = outcome.defaults(count)
    sizes = {"ARF": 20, "CART": 7, "BOOST": 1, "FOREST": own["min_size"]}
    defaults = own | {
        "direction": {"XM": "high", "NM": "low"}.get(method, own.get("direction", "high")),
        "min_size": sizes.get(method, max(20, math.ceil(rows / 20))),
        "min_split": 20 if method == "CART" else None,
        "max_depth": {"ARF": max(5, len(settings.varlist)), "BOOST": 3}.get(method),
        "cp": {"cp": 0.01, "cv": 0.001}.get(settings.prune),
    }
    unset: dict[str, Any] = {
        key: value
        for key, value in defaults.items()
        if getattr(settings, key) is None and method in OPTIONS[key].metadata["methods"]
    }
    settings = replace(settings, **unset)
    assert settings.min_size
    needed = settings.min_size + 1 if method == "ARF" else 2 * settings.min_size
    if rows < needed:
        raise ArfError(
            f"There are {rows} rows to search, and a split needs {needed} at --min-size "
            f"{settings.min_size}. Lower --min-size, or use more rows."
        )
    return settings


def tree_specs(settings: Settings, schema: Schema) -> list[TreeSpec]:
    """The trees of an analysis: one for CART and PURITY, or else one to a target and direction."""
    targets: tuple[str | None, ...] = schema.targets or (None,)
    plan, direction = plan_for(settings, schema), cast(Sought, settings.direction)

    def tester(signs: int) -> Tester:
        limits = (settings.method == "ARF", settings.max_depth)
        return Tester(settings.significance, settings.alpha, len(targets), signs, *limits)

    if settings.method in ("CART", "PURITY"):
        return [TreeSpec(targets, True, direction, 1, plan, tester(1))]
    signs: list[Direction] = [each for each in get_args(Direction) if direction in (each, "both")]
    shared = tester(len(signs))
    return [
        TreeSpec((target,), False, each, 1 if each == "high" else -1, plan, shared)
        for target in targets
        for each in signs
    ]


def plan_for(settings: Settings, schema: Schema) -> Plan:
    """How the grower is to split and stop, under settings that have their defaults."""
    outcome = outcome_for(schema, settings.statistic)
    criterion = _criterion(settings, outcome)
    keep = 1 if settings.method in ENSEMBLES else 1 + RIVALS
    bins = ROOT_BINS * (criterion.intervals and settings.significance == "adjusted")
    prunes_by_impurity = outcome.additive and criterion.statistics != "spread"
    return Plan(
        SplitRules(criterion, settings.min_size or 1, settings.quantiles, keep, bins),
        min_split=settings.min_split or 2,
        max_depth=settings.max_depth,
        least_impurity=(settings.cp or 0.0) * prunes_by_impurity,
        varlist=tuple(predictor_indexes(schema, settings.varlist, "--varlist")),
        mtry=settings.mtry if settings.mtry != len(schema.predictors) else None,
    )


def predictors_of(data: Dataset) -> Predictors:
    """The data's columns as the searches take them."""
    variables = data.schema.predictors
    levels = [max(len(each.levels), 1) if each.kind == "factor" else 0 for each in variables]
    return Predictors(data.columns, np.array(levels))


def _criterion(settings: Settings, outcome: Outcome) -> Criterion:
    if settings.method == "ARF":
        return Criterion(criteria.ActiveRegion(settings.lambda_, settings.fraction), intervals=True)
    if settings.criterion is None:
        return criteria.EXTREME
    by_name = criteria.PURITY if settings.method == "PURITY" else criteria.CART
    return by_name[outcome.criterion(settings.criterion)]
