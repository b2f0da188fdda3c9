"""A model against rows that it has not seen."""

from dataclasses import replace

import numpy as np

from arftool.arrays import Floats
from arftool.evidence.intervals import centre, interval
from arftool.model.analysis import Analysis, Ensemble
from arftool.model.condition import selected
from arftool.model.findings import Subset, SubsetCheck, Validation
from arftool.model.schema import Dataset
from arftool.prediction import predict
from arftool.workers import Workers


def validate(fit: Analysis | Ensemble, data: Dataset, workers: Workers) -> Validation:
    predicted, classes = predict(fit, data, workers), len(fit.schema.response.levels)
    if isinstance(fit, Ensemble):
        baseline, checks = fit.baseline, []
    else:
        root, statistic = fit.trees[0].root, fit.settings.statistic
        baseline = float(np.argmax(root.counts)) if classes else getattr(root, statistic)
        checks = [_check(subset, data, statistic) for subset in fit.subsets]
    scored = assess(data.response, predicted.value, baseline, classes)
    return replace(scored, unplaced=predicted.unplaced, subsets=tuple(checks))


def assess(actual: Floats, predicted: Floats, baseline: float, classes: int) -> Validation:
    own, naive = (error(actual, each, bool(classes)) for each in (predicted, baseline))
    confusion = []
    if classes:
        cells = np.bincount((actual * classes + predicted).astype(int), minlength=classes**2)
        confusion = cells.reshape(classes, classes).tolist()
    return Validation(len(actual), own, naive, tuple(map(tuple, confusion)))


def error(actual: Floats, predicted: Floats | float, categorical: bool) -> float:
    """The share misclassified, or the root mean squared error."""
    mean = float(losses(actual, predicted, categorical).mean())
    return mean if categorical else mean**0.5


def losses(actual: Floats, predicted: Floats | float, categorical: bool) -> Floats:
    return (actual != predicted).astype(np.float64) if categorical else (actual - predicted) ** 2


def _check(subset: Subset, data: Dataset, statistic: str) -> SubsetCheck:
    outcome = data.outcome(subset.target)
    values, overall = outcome[selected(subset.rule, data.columns)], centre(outcome, statistic)
    binary = subset.target is not None
    mean = centre(values, statistic) if len(values) else None
    low, high = interval(values, statistic, binary)
    return SubsetCheck(subset.rank, len(values), mean, low, high, overall)
