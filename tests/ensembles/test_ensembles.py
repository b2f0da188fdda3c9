import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

import arftool
from arftool.discovery.planning import plan_for, predictors_of
from arftool.growth.flattening import flattened
from arftool.growth.grower import grow
from arftool.growth.plan import Sample
from arftool.outcomes import outcome_of
from tests.data import BOSTON, PIMA, awkward, planted_box


@pytest.mark.parametrize(
    ("path", "peer"), [(PIMA, RandomForestClassifier), (BOSTON, RandomForestRegressor)]
)
def test_out_of_bag_error_is_scikit_learns(path, peer):
    frame = pd.read_csv(path)
    x, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    fit = arftool.forest(frame, ntree=150).fit
    sizes = {"max_features": fit.settings.mtry, "min_samples_leaf": fit.settings.min_size}
    score = peer(150, oob_score=True, random_state=0, **sizes).fit(x, y).oob_score_
    theirs = 1 - score if path == PIMA else np.sqrt((1 - score) * y.var(ddof=0))
    assert fit.assessment.error == pytest.approx(theirs, rel=0.08)
    assert (
        fit.errors[-1]
        == fit.assessment.error
        < fit.single_tree_error
        < fit.assessment.baseline_error
    )


@pytest.mark.parametrize("fit", [arftool.forest, arftool.boost])
def test_importance_finds_the_planted_variables(fit):
    size = {"ntree": 60} if fit is arftool.forest else {"rounds": 10}
    ranked = fit(planted_box(0)[0], **size).importance
    assert set(ranked.variable[:2]) == {"x0", "x1"}
    assert ranked.importance[1] > 3 * ranked.importance[2:].abs().max()


def test_boosted_stumps_vote_as_scikit_learns():
    frame = planted_box(0, rows=500)[0].astype("float32").astype(float)
    x, y = frame.drop(columns="y"), frame.y
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=25).fit(x, y)
    model = arftool.boost(frame, rounds=25, max_depth=1)
    assert model.fit.votes == pytest.approx(theirs.estimator_weights_)
    assert model.predict(frame).prediction.tolist() == theirs.predict(x).tolist()


def test_boosting_stops_at_a_perfect_tree_and_refuses_a_hopeless_one():
    frame = pd.DataFrame({"x": range(100), "y": np.repeat(list("abcde"), 20)})
    assert len(arftool.boost(frame, max_depth=4).fit.votes) == 1
    with pytest.raises(arftool.ArfError, match="60% of the rows wrong"):
        arftool.boost(frame, max_depth=1)
    with pytest.raises(arftool.UsageError, match="MEDV is numeric"):
        arftool.boost(BOSTON)


@pytest.mark.parametrize("response", ["numeric", "binary", "classes"])
@pytest.mark.parametrize("seed", range(5))
def test_flat_splits_route_as_grown(response, seed):
    model = arftool.forest(awkward(seed, 150, response), ntree=1, mtry=5, min_size=1, max_depth=4)
    data, random = model.dataset(), np.random.default_rng(seed)
    predictors, plan = predictors_of(data), plan_for(model.fit.settings, data.schema)
    weights, rows = random.integers(1, 4, 150), np.arange(150)
    weighted = grow(
        predictors, outcome_of(data), plan, Sample(rows, np.array([150]), weights * 1.0)
    )
    splits, source = flattened(weighted, predictors, data.schema.predictors)
    reached = np.bincount(
        source[splits.route(np.array(data.columns), rows, rows * 0)], minlength=len(source)
    )
    assert reached.tolist() == (weighted.nodes.n * (weighted.split_of() < 0)).tolist()


@pytest.mark.parametrize("response", ["numeric", "classes"])
def test_a_saved_forest_predicts_alike_whatever_the_cores(response, tmp_path):
    frame = awkward(0, 3000, response)
    for jobs in (1, 2):
        model = arftool.forest(frame, ntree=60, jobs=jobs, out=tmp_path / f"{jobs}.json")
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "2.json").read_bytes()
    new = awkward(1, 50, response).assign(group="unseen", tied=np.nan)
    predicted = arftool.load(tmp_path / "1.json").predict(new)
    pd.testing.assert_frame_equal(predicted, model.predict(new))
    assert predicted.prediction.notna().all() and predicted.attrs["unplaced"] == 50


def test_a_perfect_tree_decides_the_vote():
    perfect = 0
    for seed in range(10):
        frame = pd.DataFrame(np.random.default_rng(seed).integers(0, 2, (400, 6))).add_prefix("x")
        frame["y"] = frame.x0 ^ frame.x1
        model = arftool.boost(frame)
        if model.fit.votes[-1] > model.fit.votes[:-1].sum() > 0:
            perfect += 1
            assert model.predict(frame).prediction.tolist() == frame.y.tolist()
    assert perfect >= 5
