"""A model against rows that it has not seen."""

from msgspec.structs import replace

from arftool.arrays import Floats, count
from arftool.model.analysis import Analysis, Ensemble
from arftool.model.condition import selected
from arftool.model.findings import Subset, SubsetCheck, Validation
from arftool.model.schema import Dataset
from arftool.outcomes import Outcome, outcome_of
from arftool.prediction.models import predict
from arftool.workers import Workers


def validate(fit: Analysis | Ensemble, data: Dataset, workers: Workers) -> Validation:
    """The model's error on these rows, and each subset's figures there."""
    predicted, outcome = predict(fit, data, workers), outcome_of(data, fit.settings.statistic)
    if isinstance(fit, Ensemble):
        baseline, checks = fit.baseline, []
    else:
        baseline = float(outcome.decided(outcome.tree_averages(fit.trees[0]))[0])
        checks = [_check(subset, data, outcome.target(subset.target)) for subset in fit.subsets]
    assessed = assess(outcome, outcome.decided(predicted.averages), baseline)
    return replace(assessed, unplaced=predicted.unplaced, subsets=tuple(checks))


def assess(outcome: Outcome, predicted: Floats, baseline: float) -> Validation:
    """The error of these predictions, beside that of always predicting `baseline`."""
    own, naive = outcome.error_of(predicted), outcome.error_of(baseline)
    ordering = outcome.concordance(predicted)
    return Validation(len(outcome), own, naive, outcome.confusion(predicted), concordance=ordering)


def _check(subset: Subset, data: Dataset, outcome: Outcome) -> SubsetCheck:
    inside = selected(subset.rule, data.columns)
    return SubsetCheck(subset.rank, count(inside), **outcome.checked(inside))
