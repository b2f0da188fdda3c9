"""New data under a model's schema."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from arftool.errors import ArfError
from arftool.model.schema import UNSEEN
from arftool.options.gathering import gather
from arftool.prepare.dataset import prepare
from arftool.prepare.replay import replay
from arftool.readers.arrow import to_arrow

NAN = np.nan
TRAINING = pd.DataFrame(
    {
        "site": ["007", "012", "007", "012"],
        "arm": [0, 1, 2, 0],
        "region": ["NA", "EU", "EU", ""],
        "age": [30.0, 40, 50, 60],
        "seen": pd.to_datetime(["1970-01-02", "1970-01-03", "1970-01-04", "1970-01-05"]),
        "visit": "Week 2",
        "y": ["no", "yes", "no", "yes"],
    }
)
SETTINGS = gather(
    {
        "recode": {"arm": {0: "Placebo", 1: "Active", 2: "Active"}},
        "missing": {"age": [999]},
        "where": {"visit": ["Week 2"]},
    }
)
SCHEMA = prepare(TRAINING, SETTINGS).schema
NEW = """\
ID;Y;VISIT;SEEN;AGE;REGION;ARM;SITE
001;YES;Week 2;13/01/1970 10:30;08;NA;2,0;7
002;;week 2;14/01/1970;999;Asia;Placebo;012
003;no;Week 9;;41,50;;5;13
"""


@pytest.fixture
def new(tmp_path):
    (tmp_path / "new.csv").write_text(NEW)
    return tmp_path / "new.csv"


def test_every_row_is_read_with_the_models_types(new):
    dataset, kept = replay(new, SCHEMA, SETTINGS, response=False, keep=["id", "age"])
    expected = [[0, 1, UNSEEN], [0, 1, UNSEEN], [1, UNSEEN, NAN], [8, NAN, 41.5], [12, 13, NAN]]
    np.testing.assert_array_equal(dataset.columns, expected)
    np.testing.assert_array_equal(dataset.response, [NAN] * 3)
    assert {name: to_arrow(values).to_pylist() for name, values in kept.items()} == {
        "ID": ["001", "002", "003"],
        "AGE": ["08", "999", "41,50"],
    }
    assert any("never saw, such as 'Asia'" in note for note in dataset.source.notes)


def test_with_a_response_rows_are_chosen_and_counted(new):
    dataset, kept = replay(new, SCHEMA, SETTINGS, response=True, keep=["ID"])
    assert (dataset.response.tolist(), to_arrow(kept["ID"]).to_pylist()) == ([1], ["001"])
    assert (dataset.source.rows_outside_where, dataset.source.rows_without_response) == (1, 1)


def test_only_the_predictors_in_use_are_needed():
    frame = TRAINING[["age"]]
    dataset, _ = replay(frame, SCHEMA, SETTINGS, response=False, needed={3})
    assert np.shares_memory(dataset.columns[3], frame["age"].to_numpy())
    assert np.isnan(dataset.columns[0]).all()
    assert len(replay(frame, SCHEMA, SETTINGS, response=False, needed=())[0]) == 4


def test_kept_columns_keep_their_types():
    frame = TRAINING.assign(age=[1.5, NAN, 2, 3])
    _, kept = replay(frame, SCHEMA, SETTINGS, response=False, keep=["arm", "age", "seen", "region"])
    assert [to_arrow(values)[1].as_py() for values in kept.values()] == [
        1,
        None,
        date(1970, 1, 3),
        "EU",
    ]


def test_the_response_is_transformed():
    settings = gather({"formula": "log(age) ~ arm"})
    dataset, _ = replay(TRAINING, prepare(TRAINING, settings).schema, settings, response=True)
    np.testing.assert_allclose(dataset.response, np.log([30, 40, 50, 60]))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (TRAINING.drop(columns="arm"), "'arm', but there is no such column"),
        (TRAINING.assign(y=["no", "maybe", "no", "no"]), "row 2 holds 'maybe'"),
        (TRAINING.assign(y=""), "No row of the new data has a value of y"),
        (TRAINING.assign(age="old"), "row 1 holds 'old', which is not a number"),
        (TRAINING.assign(seen=45000), "seen holds numbers in the new data, but dates"),
        (TRAINING.assign(visit="Week 9"), "keeps no rows"),
    ],
)
def test_new_data_that_does_not_fit(frame, message):
    with pytest.raises(ArfError, match=message):
        replay(frame, SCHEMA, SETTINGS, response=True)
