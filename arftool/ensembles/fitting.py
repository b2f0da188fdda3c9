"""From a dataset to a forest or boosted model, with its error beside a single tree's."""

import numpy as np

from arftool.arrays import Floats
from arftool.checks.cross_validation import single_tree_predictions
from arftool.checks.validation import assess
from arftool.discovery.planning import predictors_of, with_defaults
from arftool.ensembles.boosting import boost
from arftool.ensembles.forest import grow_forest
from arftool.model.analysis import Ensemble, today, versions
from arftool.model.schema import Dataset
from arftool.options.settings import Settings
from arftool.outcomes import outcome_of
from arftool.workers import Workers


def fit_ensemble(data: Dataset, settings: Settings, workers: Workers) -> Ensemble:
    """Grow a forest or a boosted model, and measure it on rows that it has not seen."""
    settings, predictors = with_defaults(settings, data), predictors_of(data)
    method = grow_forest if settings.method == "FOREST" else boost
    committee = method(data, predictors, settings, workers)
    outcome, known = outcome_of(data), ~np.isnan(committee.honest)
    actual, honest, usual = outcome.take(known), committee.honest[known], outcome.guess()
    single = single_tree_predictions(data, predictors, settings.seed, workers)
    return Ensemble(
        settings=settings.for_model(),
        schema=data.schema,
        source=data.source,
        versions=versions(),
        rows=len(data),
        date=today(),
        splits=committee.splits,
        values=committee.values,
        votes=committee.votes,
        errors=tuple(committee.errors),
        importance=tuple(committee.importance.tolist()),
        assessment=assess(actual, honest, usual),
        single_tree_error=outcome.error_of(single),
        baseline=usual,
        residuals=_residual_bins(actual.residuals(honest), honest),
    )


def _residual_bins(
    residuals: Floats | None, predicted: Floats
) -> tuple[tuple[float, float, float, float], ...]:
    """Bins of at least 20 rows, so that the model file holds no row's own values."""
    if residuals is None:
        return ()
    bins = np.array_split(predicted.argsort(kind="stable"), np.clip(len(residuals) // 20, 1, 20))
    summary = []
    for rows in bins:
        low, middle, high = np.percentile(residuals[rows], [10, 50, 90]).tolist()
        summary.append((float(predicted[rows].mean()), low, middle, high))
    return tuple(summary)
