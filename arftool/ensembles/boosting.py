"""AdaBoost.M1 (Freund and Schapire 1996)."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import Struct, structs

from arftool.arrays import Floats, Ints
from arftool.checks.sampling import folds, stream
from arftool.discovery.planning import plan_for
from arftool.ensembles.committee import Committee
from arftool.errors import ArfError
from arftool.growth.flattening import flattened
from arftool.growth.grower import grow
from arftool.growth.plan import Sample
from arftool.model.schema import Dataset
from arftool.model.splits import Splits
from arftool.options.settings import Settings
from arftool.outcomes import outcome_of
from arftool.prediction.votes import Votes, vote
from arftool.splitting.predictors import Predictors
from arftool.workers import SERIAL, THREAD_CELLS, Workers

FOLDS = 5
IMPORTANCE_ROWS = 1000
"""The most rows of each fold that importance is measured on."""


class _Run(Struct, frozen=True):
    """One boosted model, and the rows it left out with each tree's prediction of them."""

    splits: Splits
    values: Floats
    votes: Floats
    left_out: Ints
    predicted: list[np.ndarray]


def boost(data: Dataset, predictors: Predictors, settings: Settings, workers: Workers) -> Committee:
    """The model is grown on all rows, and five more without a fold each measure its error."""
    fold, outcome = folds(data, FOLDS, settings.seed), outcome_of(data)
    count = int(fold.max()) + 1
    work = partial(_run, data, predictors.ranked(), np.array(data.columns), settings, fold)
    large = len(data) * len(predictors) > THREAD_CELLS
    model, *checks = workers.map_batches(work, range(-1, count), "folds", large)
    ballot, errors = Votes(outcome, len(data)), []
    for round_ in range(len(model.votes)):
        for run in checks:
            if round_ < len(run.votes):
                ballot.add(run.left_out, run.predicted[round_], run.votes[round_])
        errors.append(outcome.error_of(ballot.predicted()))
    rises = workers.map(partial(_rises, data, settings.seed), checks)
    importance = np.mean(rises, axis=0)
    return Committee(
        model.splits, model.values, model.votes, errors, importance, ballot.predicted()
    )


def _run(
    data: Dataset, predictors: Predictors, matrix: Floats, settings: Settings, fold: Ints, out: int
) -> _Run:
    rows, left_out = np.flatnonzero(fold != out), np.flatnonzero(fold == out)
    plan, everyone = plan_for(settings, data.schema), np.arange(len(data))
    outcome = outcome_of(data)
    weights = outcome.weighted(np.ones(len(data)))[rows]
    weights, outcome = weights / weights.sum(), structs.replace(outcome, weights=None, design=None)
    trees: list[Splits] = []
    votes: list[float] = []
    values, predicted = [], []
    for _ in range(settings.rounds):
        grown = grow(predictors, outcome, plan, Sample(rows, np.array([len(rows)]), weights))
        splits, source = flattened(grown, predictors, data.schema.predictors)
        classes = outcome.node_predictions(grown.nodes.figures)[source]
        guesses = classes.take(splits.route(matrix, everyone, np.zeros_like(everyone)))
        right = (guesses == data.response).take(rows)
        missed = float(weights[~right].sum())
        last = missed == 0 or missed >= 0.5 - 1e-12
        if last and missed and trees:
            break
        if missed > 0.5 + 1e-12 and out < 0:
            raise ArfError(
                f"The first tree gets {missed:.0%} of the rows wrong, and boosting needs it to get "
                "half right. Raise --max-depth, or use arf forest."
            )
        trees.append(splits)
        values.append(classes)
        # A perfect tree's vote would be infinite, so it is given more than all others together.
        votes.append(1.0 + sum(votes) if last else math.log((1 - missed) / missed))
        predicted.append(guesses[left_out].astype(np.int16))
        if last:
            break
        weights = np.maximum(np.where(right, weights * (missed / (1 - missed)), weights), 1e-200)
        weights /= weights.sum()
    return _Run(Splits.joined(trees), np.concatenate(values), np.array(votes), left_out, predicted)


def _rises(data: Dataset, seed: int, run: _Run) -> Floats:
    random = stream(seed, "importance")
    unseen = data.take(random.permutation(run.left_out)[:IMPORTANCE_ROWS])
    outcome = outcome_of(unseen)

    def error_with(shuffled: int | None) -> float:
        columns = (
            random.permutation(c) if i == shuffled else c for i, c in enumerate(unseen.columns)
        )
        changed = replace(unseen, columns=tuple(columns))
        averages, _ = vote(run.splits, run.values, run.votes, outcome, changed, SERIAL)
        return outcome.error_of(outcome.decided(averages))

    rises, before = np.zeros(len(data.columns)), error_with(None)
    for variable in np.unique(run.splits.variable[run.splits.left > 0]).tolist():
        rises[variable] = error_with(variable) - before
    return rises
