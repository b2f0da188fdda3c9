"""From a dataset to a forest or boosted model, with its error beside a single tree's."""

import numpy as np

from arftool.arrays import Floats
from arftool.ensembles.boosting import boost
from arftool.ensembles.forest import grow_forest
from arftool.evidence.cross_validation import single_tree_predictions
from arftool.evidence.validation import assess, error
from arftool.model.analysis import Ensemble, versions
from arftool.model.schema import Dataset
from arftool.planning import predictors_of, with_defaults
from arftool.settings import Settings
from arftool.workers import Workers


def fit_ensemble(data: Dataset, settings: Settings, workers: Workers) -> Ensemble:
    settings, predictors = with_defaults(settings, data), predictors_of(data)
    method = grow_forest if settings.method == "FOREST" else boost
    committee = method(data, predictors, settings, workers)
    classes, known = len(data.schema.response.levels), ~np.isnan(committee.honest)
    actual, honest = data.response[known], committee.honest[known]
    usual = np.bincount(data.response.astype(int)).argmax() if classes else data.response.mean()
    single = single_tree_predictions(data, predictors, settings.seed, workers)
    return Ensemble(
        settings=settings.for_model(),
        schema=data.schema,
        source=data.source,
        versions=versions(),
        rows=len(data),
        splits=committee.splits,
        values=committee.values,
        votes=committee.votes,
        errors=tuple(committee.errors),
        importance=tuple(committee.importance.tolist()),
        assessment=assess(actual, honest, float(usual), classes),
        single_tree_error=error(data.response, single, bool(classes)),
        baseline=float(usual),
        residuals=() if classes else _residual_bins(actual, honest),
    )


def _residual_bins(
    actual: Floats, predicted: Floats
) -> tuple[tuple[float, float, float, float], ...]:
    """Bins of at least 20 rows, so that the model file holds no row's own values."""
    bins = np.array_split(predicted.argsort(kind="stable"), np.clip(len(actual) // 20, 1, 20))
    summary = []
    for rows in bins:
        low, middle, high = np.percentile(actual[rows] - predicted[rows], [10, 50, 90]).tolist()
        summary.append((float(predicted[rows].mean()), low, middle, high))
    return tuple(summary)
