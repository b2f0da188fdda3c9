import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import arftool
from arftool.checks.sampling import folds


def simulated(seed, criterion, rows=1500):
    random = np.random.default_rng(seed)
    x = np.array([random.permutation(rows) / rows for _ in range(5)], np.float32).T.astype(float)
    y = np.sin(5 * x[:, 0]) + 2 * x[:, 1] * x[:, 2] + random.normal(size=rows) / 2
    y = y if criterion == "variance" else np.digitize(y, [0.2, 1.0][: 1 + seed % 2])
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    return (
        x,
        y,
        frame if criterion == "variance" else frame.assign(y=frame.y.map("ABC".__getitem__)),
    )


def peer(criterion, **options):
    if criterion == "variance":
        return DecisionTreeRegressor(random_state=0, **options)
    return DecisionTreeClassifier(criterion=criterion, random_state=0, **options)


@pytest.mark.parametrize("criterion", ["variance", "gini", "entropy"])
@pytest.mark.parametrize("seed", range(4))
def test_the_same_partition(criterion, seed):
    x, y, frame = simulated(seed, criterion)
    depth = 7 if criterion == "variance" else 3  # small nodes of classes have tied splits
    model = arftool.grow(
        frame, method="CART", criterion=criterion, prune="none", min_size=25, max_depth=depth
    )
    theirs = peer(criterion, min_samples_leaf=25, max_depth=depth).fit(x, y).apply(x)
    assert adjusted_rand_score(theirs, model.predict(frame).node) == 1


@pytest.mark.parametrize("criterion", ["variance", "gini", "entropy"])
@pytest.mark.parametrize("cp", [0.05, 0.01, 0.004])
def test_the_same_pruning(criterion, cp):
    x, y, frame = simulated(1, criterion)
    sizes = {"min_samples_leaf": 7, "min_samples_split": 20}
    root = peer(criterion, max_depth=1).fit(x, y).tree_.impurity[0]
    theirs = peer(criterion, ccp_alpha=cp * root, **sizes).fit(x, y).apply(x)
    model = arftool.grow(frame, method="CART", criterion=criterion, cp=cp)
    assert adjusted_rand_score(theirs, model.predict(frame).node) == 1


def test_the_complexity_table_equals_refitting_each_fold():
    x, y, frame = simulated(0, "variance", 400)
    model = arftool.grow(frame, method="CART", prune="cv", cp=0.01, min_size=15, min_split=30)
    table, fold = model.complexity, folds(model.dataset(), 10, seed=1)

    def fitted(rows, cp):
        tree = peer("variance", min_samples_leaf=15, ccp_alpha=cp * y[rows].var() * (1 + 1e-9))
        return tree.fit(x[rows], y[rows])

    typical = np.append(1, np.sqrt(table.cp[1:].to_numpy() * table.cp[:-1].to_numpy()))
    for row, cp in zip(table.itertuples(), typical, strict=True):
        whole = fitted(fold >= 0, row.cp)
        assert (row.splits, row.error) == pytest.approx(
            (whole.get_n_leaves() - 1, 1 - whole.score(x, y))
        )
        losses = np.concatenate(
            [(fitted(fold != k, cp).predict(x[fold == k]) - y[fold == k]) ** 2 for k in range(10)]
        )
        assert row.cv_error == pytest.approx(losses.mean() / y.var(), rel=0.02)
        assert row.cv_se == pytest.approx(losses.std() / y.var() / 20, rel=0.05)
    best = table.loc[table.cv_error.idxmin()]
    chosen = table[table.cv_error <= best.cv_error + best.cv_se].iloc[0]
    assert chosen.chosen and model.nodes.leaf.sum() == chosen.splits + 1
