"""Ten-fold cross-validation of a CART tree: to choose its size, and to measure its error."""

from collections.abc import Iterator

import numpy as np

from arftool.arrays import Floats, Ints
from arftool.evidence.sampling import batches, folds, without_each
from arftool.growth.flattening import flattened, predictions
from arftool.growth.grower import grow
from arftool.growth.grown import Grown
from arftool.growth.pruning import complexities, surviving
from arftool.model.findings import Complexity
from arftool.model.schema import Dataset
from arftool.planning import plan_for, with_defaults
from arftool.search.predictors import Predictors
from arftool.searching import Search
from arftool.settings import Settings
from arftool.workers import Workers

FOLDS = 10
_BATCH_CELLS = 1 << 22


def complexity_table(
    search: Search, data: Dataset, predictors: Predictors, settings: Settings, workers: Workers
) -> tuple[Complexity, ...]:
    """Every pruning down to `settings.cp`. The chosen one is the smallest whose error is within
    one standard error of the least. Classes are scored by the squared error of their shares."""
    floor, matrix = settings.cp or 0.0, np.array(data.columns)
    worth = search.worth
    cps = np.append(np.unique(worth[(worth > floor) & np.isfinite(worth)])[::-1], floor)
    typical = np.append(np.finfo(float).max, np.sqrt(cps[1:] * cps[:-1]))

    def losses(grown: Grown, worth: Floats, rows: Ints, roots: Ints, at: Floats) -> Floats:
        """The sums of the rows' losses and of their squares, when pruned at each cp."""
        splits, source = flattened(grown, predictors, data.schema.predictors)
        trail: list[tuple[Ints, Ints, Ints]] = []
        splits.route(matrix, rows, roots, trail=trail)
        sums = np.zeros((2, len(at) + 1))
        sums[:, 0] = _loss_powers(grown, roots, data.response[rows], scale).sum(axis=1)
        for journeys, left, reached in trail:
            actual = data.response[rows[journeys]]
            change = _loss_powers(grown, source[reached], actual, scale)
            change -= _loss_powers(grown, source[left], actual, scale)
            first_with_split = (-at).searchsorted(-worth[source[left]], side="right")
            sums += [np.bincount(first_with_split, each, len(at) + 1) for each in change]
        return sums.cumsum(axis=1)[:, :-1]

    scale, everyone = search.grown.nodes.sd[0] or 1.0, np.arange(len(data))
    at_root = _loss_powers(search.grown, everyone * 0, data.response, scale)[0].sum() or 1.0
    errors = losses(search.grown, worth, everyone, everyone * 0, cps)[0] / at_root
    total, squares = sum(
        losses(grown, complexities(grown, search.question.plan), rows, roots, typical)
        for grown, rows, roots in _fold_trees(data, predictors, settings, workers)
    )  # type: ignore[misc]
    cv_errors = total / at_root
    cv_ses = np.sqrt(np.maximum(squares - total**2 / len(data), 0)) / at_root
    chosen = int((cv_errors <= (cv_errors + cv_ses)[cv_errors.argmin()]).argmax())
    counts = len(worth) - np.sort(worth).searchsorted(cps, side="right")
    columns = (each.tolist() for each in (cps, counts, errors, cv_errors, cv_ses))
    return tuple(map(Complexity, *columns, (index == chosen for index in range(len(cps)))))


def single_tree_predictions(
    data: Dataset, predictors: Predictors, seed: int, workers: Workers
) -> Floats:
    """Each row's prediction by a default CART tree that was grown without it."""
    wanted = Settings(method="CART", seed=seed, min_size=min(7, len(data) // 2))
    settings, matrix = with_defaults(wanted, data), np.array(data.columns)
    predicted = np.empty(len(data))
    for grown, rows, roots in _fold_trees(data, predictors, settings, workers):
        worth = complexities(grown, plan_for(settings, data.schema))
        kept = surviving(grown, worth, settings.cp or 0.0)
        splits, source = flattened(grown, predictors, data.schema.predictors, kept)
        values = predictions(grown, data.schema.response.categorical)
        predicted[rows] = values[source[splits.route(matrix, rows, roots)]]
    return predicted


def _fold_trees(
    data: Dataset, predictors: Predictors, settings: Settings, workers: Workers
) -> Iterator[tuple[Grown, Ints, Ints]]:
    """Trees that each leave out a fold, with the rows left out and the root for each."""
    count, plan = min(FOLDS, len(data)), plan_for(settings, data.schema).without_rivals()
    fold = folds(data.response, count, settings.seed)
    at_once = batches(count, _BATCH_CELLS // (len(data) * len(predictors)))
    for batch in workers.progress(at_once, "folds"):
        grown = grow(predictors, data.response, plan, without_each(fold, batch), workers=workers)
        rows = np.flatnonzero((fold >= batch.start) & (fold < batch.stop))
        yield grown, rows, fold[rows] - batch.start


def _loss_powers(grown: Grown, nodes: Ints, actual: Floats, scale: float) -> Floats:
    shares = grown.nodes.shares
    if len(shares):
        loss = 1 - 2 * shares[actual.astype(np.int64), nodes] + (shares**2).sum(axis=0)[nodes]
    else:
        loss = ((actual - grown.nodes.mean[nodes]) / scale) ** 2
    return np.array([loss, loss * loss])
