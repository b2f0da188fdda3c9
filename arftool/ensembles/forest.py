"""Random forests (Breiman 2001)."""

from functools import partial

import numpy as np
from msgspec import Struct

from arftool.arrays import Floats, Ints, ranges, run_starts, starts_of
from arftool.checks.sampling import stream, units_of
from arftool.discovery.planning import plan_for
from arftool.ensembles.committee import Committee
from arftool.errors import ArfError
from arftool.growth.flattening import flattened
from arftool.growth.grower import grow
from arftool.growth.plan import Sample
from arftool.model.schema import Dataset
from arftool.model.splits import Splits
from arftool.options.settings import Settings
from arftool.outcomes import Outcome, outcome_of
from arftool.prediction.votes import Votes
from arftool.splitting.predictors import Predictors, sort_integers
from arftool.workers import Workers, batches

IMPORTANCE_ROWS = 100_000
"""Importance uses about this many out-of-bag rows over all trees, and at least 200 of each."""
_BATCH_ROWS = 150_000


class _Grove(Struct, frozen=True):
    """A batch of trees. For each tree, its out-of-bag rows and its predictions of them.

    Over `tried` such rows, the total loss is `loss`, and shuffling each variable adds `rises`.
    """

    splits: Splits
    values: Floats
    unseen: list[tuple[Ints, Floats]]
    tried: int
    loss: float
    rises: Floats


def grow_forest(
    data: Dataset, predictors: Predictors, settings: Settings, workers: Workers
) -> Committee:
    """A random forest, with its errors and importances measured out of bag."""
    outcome = outcome_of(data)
    at_once = min(_BATCH_ROWS // len(data), 50 * _BATCH_ROWS // (len(data) * len(predictors)))
    work = partial(_grove, data, predictors.ranked(), np.array(data.columns), settings)
    ballot, groves, errors = Votes(outcome, len(data)), [], []
    for grove in workers.map_batches(work, batches(settings.ntree, at_once), "trees"):
        while grove.unseen:
            ballot.add(*grove.unseen.pop(0))
            if (known := ballot.known).any():
                errors.append(outcome.take(known).error_of(ballot.predicted()[known]))
        groves.append(grove)
    if not errors:
        raise ArfError("No row was left out of bag, so there is no error to report. Raise --ntree.")
    tried = sum(grove.tried for grove in groves)
    loss = sum(grove.loss for grove in groves) / tried
    rises = np.sum([grove.rises for grove in groves], axis=0) / tried
    return Committee(
        splits=Splits.joined([grove.splits for grove in groves]),
        values=np.concatenate([grove.values for grove in groves]),
        votes=np.ones(settings.ntree),
        errors=errors[:1] * (settings.ntree - len(errors)) + errors,
        importance=outcome.error(loss + rises) - outcome.error(loss),
        honest=ballot.predicted(),
    )


def _grove(
    data: Dataset, predictors: Predictors, matrix: Floats, settings: Settings, batch: range
) -> _Grove:
    """A row that is drawn several times enters its tree once, with that weight. Clusters are
    drawn whole."""
    size, random = len(data), stream(settings.seed, "forest", batch.start)
    outcome = outcome_of(data)
    count = int((units := units_of(data)).max()) + 1
    drawn = np.array(
        [np.bincount(random.integers(count, size=count), None, count)[units] for _ in batch]
    )
    in_bag = drawn > 0
    sample = Sample(in_bag.nonzero()[1], in_bag.sum(axis=1), drawn[in_bag].astype(np.float64))
    grown = grow(predictors, outcome, plan_for(settings, data.schema), sample, random=random)
    splits, source = flattened(grown, predictors, data.schema.predictors)
    values = outcome.node_predictions(grown.nodes.figures)[source]

    trees, rows = (~in_bag).nonzero()
    starts = starts_of(size - sample.sizes)
    predicted = values.take(splits.route(matrix, rows, trees))
    unseen = list(zip(np.split(rows, starts[1:-1]), np.split(predicted, starts[1:-1]), strict=True))

    most = max(IMPORTANCE_ROWS // settings.ntree, 200)
    shuffled = sort_integers(trees << 20 | random.integers(1 << 20, size=len(trees)))[0]
    tried = shuffled[ranges(starts[:-1], np.minimum(size - sample.sizes, most))]
    before = _costs(outcome.take(rows[tried]), predicted[tried])
    journeys, nodes = _first_uses(splits, matrix, rows[tried], trees[tried])
    variables, own_rows = splits.variable[nodes], rows[tried][journeys]
    swapped = (variables, random.integers(size, size=len(journeys)))
    after = values.take(splits.route(matrix, own_rows, nodes, swapped))
    changes = _costs(outcome.take(own_rows), after) - before[journeys]
    rises = np.bincount(variables, changes, len(predictors)).astype(np.float64)
    return _Grove(splits, values, unseen, len(tried), float(before.sum()), rises)


def _costs(outcome: Outcome, predicted: Floats) -> Floats:
    return outcome.weighted(outcome.losses(predicted))


def _first_uses(splits: Splits, matrix: Floats, rows: Ints, roots: Ints) -> tuple[Ints, Ints]:
    """Each journey's first node on each variable. Shuffling one changes nothing above there."""
    trail: list[tuple[Ints, Ints, Ints]] = [(rows[:0], rows[:0], rows[:0])]
    splits.route(matrix, rows, roots, trail=trail)
    journeys, nodes = (np.concatenate([step[part] for step in trail]) for part in (0, 1))
    order, keys = sort_integers(journeys * len(matrix) + splits.variable.take(nodes))
    firsts = order[run_starts(keys)]
    return journeys[firsts], nodes[firsts]
