"""From a table and settings to a dataset."""

import hashlib
import io
import runpy
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest

from arftool.errors import ArfError
from arftool.model.schema import Schema
from arftool.options.gathering import gather
from arftool.options.settings import Settings
from arftool.prepare.dataset import predictor_indexes, prepare
from arftool.readers.frame import read

ROOT = Path(__file__).resolve().parents[2]
TRIAL = """\
Arm,Visit,Age,Grade,Flag,Score,Y
0,Week 2,30,Mild,Y,1,no
1,Week 2,99,Severe,,4,yes
2,Week 10,50,mild,Y,9,yes
1,Week 10,60,,,16,no
0,Week 10,70,Mild ,,0,NA
2,Week 10,40,Severe,Y,25,
"""


@pytest.fixture
def prepared(tmp_path):
    def run(text=TRIAL, **options):
        (tmp_path / "data.csv").write_text(text, "utf-8")
        return prepare(tmp_path / "data.csv", gather(options))

    return run


def shown(dataset, name):
    """A predictor's values, with levels by name and None for missing."""
    (index,) = predictor_indexes(dataset.schema, [name], "varlist")
    levels = dataset.schema.predictors[index].levels
    values = dataset.columns[index].tolist()
    return [
        None if np.isnan(value) else levels[int(value)] if levels else value for value in values
    ]


def names(dataset):
    return [variable.name for variable in dataset.schema.predictors]


def column_of(values, delimiter=","):
    rows = (f"{value}{delimiter}{row % 3}\n" for row, value in enumerate(values))
    return f"x{delimiter}y\n" + "".join(rows)


def test_defaults(prepared):
    dataset = prepared()
    assert names(dataset) == ["Arm", "Visit", "Age", "Grade", "Flag", "Score"]
    assert (dataset.schema.targets, dataset.response.tolist()) == (("yes",), [0, 1, 1, 0])
    assert dataset.schema.predictors[1].levels == ("Week 2", "Week 10")
    assert shown(dataset, "grade") == ["Mild", "Severe", "Mild", None]
    source = dataset.source
    assert (source.rows_read, source.rows_without_response) == (6, 2)
    assert source.sha256 == hashlib.sha256(Path(source.path).read_bytes()).hexdigest()
    assert "last column, Y" in source.notes[0]
    assert "'Mild' and 'mild' as 'Mild'" in source.notes[1]


def test_stdin(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TRIAL.encode())))
    dataset = prepare("-", Settings())
    assert (len(dataset), dataset.source.path) == (4, None)


def test_config_keys_together(prepared):
    dataset = prepared(
        response="score",
        recode={"arm": {0: "Placebo", 1: "Active", "2.0": "Active"}, "flag": {"": "N"}},
        ordered={"grade": ["Severe", "Moderate", "mild"]},
        missing={"age": [70]},
        labels={"AGE": "Age in years"},
        where={"visit": ["week 10"]},
    )
    assert shown(dataset, "Arm") == ["Active", "Active", "Placebo", "Active"]
    assert shown(dataset, "Flag") == ["Y", "N", "N", "Y"]
    assert shown(dataset, "Age") == [50, 60, None, 40]
    _, age, grade, *_ = dataset.schema.predictors
    assert (age.label, grade.kind, grade.levels) == ("Age in years", "ordered", ("Severe", "Mild"))
    assert dataset.source.rows_outside_where == 2
    assert msgspec.json.decode(msgspec.json.encode(dataset.schema), type=Schema) == dataset.schema


def test_formula(prepared):
    dataset = prepared(formula="sqrt(score) ~ . - y - Visit", exclude="flag")
    assert names(dataset) == ["Arm", "Age", "Grade"]
    assert dataset.response.tolist() == [1, 2, 3, 4, 0, 5]


@pytest.mark.parametrize(
    ("options", "targets"),
    [
        ({"response": "Arm", "factors": "Arm"}, ("0", "1", "2")),
        ({"response": "Arm", "highresp": "2.0,0"}, ("2", "0")),
        ({"response": "Arm"}, ()),
        ({"response": "Arm", "missing": {"Arm": 1}}, ("2",)),
        ({"response": "Flag"}, ("Y",)),
        ({"response": "Flag", "recode": {"Flag": {"": 0, "Y": 1}}, "highresp": "Y"}, ("1",)),
        ({"highresp": "NO", "recode": {"Y": {"no": "Failure"}}}, ("Failure",)),
    ],
)
def test_targets(prepared, options, targets):
    assert prepared(**options).schema.targets == targets


def test_recoding_the_blank_also_takes_na_in_the_response(prepared):
    assert prepared(recode={"Y": {"": "no"}}).response.tolist() == [0, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"response": "Scroe"}, "Did you mean 'Score'"),
        ({"recode": {"Grade": {"Sever": "S"}}}, "Grade has no such value. Did you mean 'Severe'"),
        ({"recode": {"Arm": {3: "Top"}}}, "Arm has no such value"),
        ({"labels": {"Aeg": "Age"}}, "`labels` names 'Aeg'"),
        ({"where": {"Visit": ["Week 2", "Week 1"]}}, "names 'Week 1'"),
        ({"where": {"Visit": "Week 2", "Arm": 2}}, "keeps no rows"),
        ({"highresp": "yse"}, "no level of the response Y. Did you mean 'yes'"),
        ({"response": "Flag", "recode": {"Flag": {"Y": "Done"}}}, 'recode: {Flag: {"": N}}'),
        ({"response": "Visit", "where": {"Visit": "Week 2"}}, "constant"),
        ({"ordered": {"Grade": ["Mild"]}}, "lacks 'Severe'"),
        ({"formula": "log(Score) ~ ."}, r"row 5 holds 0, .* Use log\(1\+Score\)"),
        ({"formula": "log(Y) ~ ."}, "categorical"),
        ({"predictors": "Age,y"}, "both the response and a predictor"),
        ({"predictors": "Visit", "where": {"Visit": "Week 2"}}, "No predictor is left"),
    ],
)
def test_mistakes_get_a_message(prepared, options, message):
    with pytest.raises(ArfError, match=message):
        prepared(**options)


def test_names_that_differ_only_in_case(prepared):
    text = "ab,AB,y\n1,4,1\n2,5,2\n3,7,3\n"
    assert names(prepared(text, predictors="AB")) == ["AB"]
    with pytest.raises(ArfError, match="fits 'ab' and 'AB'"):
        prepared(text, predictors="Ab")


MEASURES = [f"{row}.5" for row in range(30)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([*MEASURES, "<0.5"], "Column x, row 31 holds '<0.5'.*`missing`.*`recode`"),
        (["<0.5"] * 40 + MEASURES, "row 1 holds '<0.5'"),
        ([f"{value} {unit}" for value in MEASURES for unit in ("mg", "g")], "not a number"),
        ([0, 1] * 30 + ["x"], "row 61 holds 'x'"),
        ([*MEASURES, "Inf"], "row 31 holds infinity"),
        ([*MEASURES, "1e999"], "row 31 holds infinity"),
        (["01/02/2024", "03/04/2024"], "--date-order dmy or --date-order mdy"),
        (["13/02/2024", "02/13/2024", "14/02/2024"], "row 2 holds '02/13/2024'"),
        (["2024-01-30", "2024-02-30", "2024-03-30"], "row 2 holds '2024-02-30'"),
        (["1.234", "2.500", "17"], "--decimal point or --decimal comma"),
    ],
)
def test_doubtful_values_are_refused_with_their_place(prepared, values, message):
    with pytest.raises(ArfError, match=message):
        prepared(column_of(values, ";"))


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (["<0.5", *MEASURES], {"recode": {"x": {"<0.5": 0.25}}}, [0.25, 0.5]),
        (["<0.5", *MEASURES], {"missing": {"x": "<0.5"}}, [None, 0.5]),
        (["Inf", *MEASURES], {"missing": {"x": "Inf"}}, [None, 0.5]),
        (["01/02/1970", "02/02/1970"], {"date_order": "dmy"}, [31, 32]),
        (["01/02/1970", "02/02/1970"], {"date_order": "mdy"}, [1, 32]),
        (["1.234", "17"], {"decimal": "comma"}, [1234, 17]),
        (["1.234", "17"], {"decimal": "point"}, [1.234, 17]),
        (["0", "3+", "1", "2"] * 9, {}, ["0", "3+"]),
        (["5 mg", "10 mg"] * 9, {}, ["5 mg", "10 mg"]),
        ([f"{value}%" for value in MEASURES], {}, [0.5, 1.5]),
        (["250.10", "250.1"] * 9, {"factors": "x"}, ["250.10", "250.1"]),
        (["1.0", "NA", "1", "2"], {"factors": "x"}, ["1", None]),
        (["007", "012", "013"] * 9, {"recode": {"x": {"007": 1, "012": 1, "013": 2}}}, ["1", "1"]),
        (
            ["Aa", "aa", "AA"] * 9,
            {"recode": {"x": {"AA": "AA", "Aa": "Aa", "aa": "aa"}}},
            ["Aa", "aa"],
        ),
    ],
)
def test_values_that_options_settle(prepared, values, options, expected):
    assert shown(prepared(column_of(values, ";"), **options), "x")[:2] == expected


@pytest.mark.parametrize(
    ("values", "note"),
    [([45306, 45391, 45572], "may be dates"), (["8", "07", "12"] * 2, "the zero in '07'")],
)
def test_likely_accidents_are_pointed_out(prepared, values, note):
    assert note in " ".join(prepared(column_of(values)).source.notes)


def test_strays_matter_only_in_the_rows_and_columns_in_use(prepared):
    text = "test,x,y\n" + "".join(f"A,{value},{value}1\n" for value in MEASURES) + "B,high,1\n"
    assert shown(prepared(text, where={"test": "A"}), "x")[:2] == [0.5, 1.5]
    assert names(prepared(text, exclude="x")) == ["test"]


def test_useless_predictors_are_left_out_and_named():
    rows = np.arange(60)
    frame = pd.DataFrame(
        {
            "name": [f"P{row}" for row in rows],
            "PatientId": rows + 1,
            "USUBJID": [f"S{row // 2}" for row in rows],
            "lipid": rows * 7 % 61,
            "study": "A",
            "void": np.nan,
            "outcome": np.where(rows % 3, "alive", "dead"),
            "y": rows % 3 == 0,
        }
    )
    dataset = prepare(frame, Settings())
    assert names(dataset) == ["lipid"]
    notes = " ".join(dataset.source.notes)
    for part in (
        "distinct: name and PatientId",
        "Left out as identifiers: USUBJID.",
        "constant: study",
        "empty: void",
    ):
        assert part in notes
    assert "the response under another name: outcome" in notes
    named = prepare(frame, gather({"predictors": "outcome,PatientId,name", "factors": "name"}))
    assert names(named) == ["outcome", "PatientId", "name"]
    assert "outcome is the response under another name" in " ".join(named.source.notes)


@pytest.mark.parametrize(
    ("options", "repeated"),
    [
        ({}, ("USUBJID",)),
        ({"exclude": "USUBJID,SUBJID"}, ("USUBJID",)),
        ({"predictors": "x"}, ("USUBJID",)),
        ({"where": {"visit": [1]}}, ()),
    ],
)
def test_repeated_subjects_are_seen_whatever_the_predictors(options, repeated):
    rows = np.arange(120)
    subjects = {"USUBJID": [f"S{row // 2}" for row in rows], "SUBJID": rows // 2 % 30}
    frame = pd.DataFrame({**subjects, "visit": rows % 2, "x": rows % 7, "y": rows % 11})
    assert prepare(frame, gather(options)).schema.sampling.columns == repeated


def test_subjects_numbered_within_sites_and_unreadable_columns_raise_no_alarm():
    rows = np.arange(120)
    frame = pd.DataFrame({"SITEID": rows // 30, "SUBJID": rows % 30, "x": rows % 7, "y": rows % 11})
    frame.insert(0, "patient", [[row] for row in rows])
    settings = gather({"predictors": "x"})
    assert prepare(frame, settings).design is None
    assert prepare(frame.assign(SUBJID=rows % 10), settings).design.count() == 40


def test_a_default_target_that_reads_as_no_event_is_pointed_out():
    frame = pd.DataFrame({"x": range(40), "y": ["Event", "No event"] * 20})
    assert "--highresp" in " ".join(prepare(frame, Settings()).source.notes)
    frame["y"] = ["Abnormal", "Normal"] * 20
    assert "--highresp" not in " ".join(prepare(frame, Settings()).source.notes)


def test_limits_on_levels():
    rows = np.arange(30_003)
    frame = pd.DataFrame({"name": [f"P{row}" for row in rows], "x": rows // 3, "y": rows % 101})
    assert names(prepare(frame, Settings())) == ["x"]
    with pytest.raises(ArfError, match="10,001 levels, and the limit is 10,000"):
        prepare(frame, gather({"factors": "x"}))
    with pytest.raises(ArfError, match="101 levels, and the limit is 100"):
        prepare(frame, gather({"factors": "y"}))


def test_row_order_changes_no_level():
    frame = pd.DataFrame({"x": ["b", "B", "10", "9", "a", "A", "A"] * 3, "y": list("zyx") * 7})
    schemas = {
        prepare(frame.sample(frac=1, random_state=seed), Settings()).schema for seed in range(8)
    }
    assert [schema.predictors[0].levels for schema in schemas] == [("9", "10", "A", "B")]


def test_a_float_frame_is_neither_copied_nor_changed():
    frame = pd.DataFrame({name: [1.0, 99.0, 3.0 + len(name)] for name in ("a", "bb", "yyy")})
    dataset = prepare(frame, gather({"missing": {"bb": 99}}))
    assert np.shares_memory(dataset.columns[0], frame["a"].to_numpy())
    assert (shown(dataset, "bb"), frame["bb"].tolist()) == ([1, None, 5], [1, 99, 5])


@pytest.mark.parametrize(
    ("file", "shape"),
    [
        ("pima.csv", (8, 768)),
        ("boston.csv", (13, 506)),
        ("swiss.csv", (4, 47)),
        ("pain_trial.xpt", (7, 600)),
    ],
)
def test_samples_and_their_configs(file, shape):
    options = gather({}, ROOT / "configs" / f"{Path(file).stem}.yaml", "FOREST")
    dataset = prepare(ROOT / "sample_data" / file, options)
    assert np.shape(dataset.columns) == shape
    assert all(variable.label for variable in dataset.schema.predictors)


def test_the_pain_trial_is_what_its_script_makes(tmp_path):
    runpy.run_path(str(ROOT / "sample_data/make_pain_trial.py"))["write"](tmp_path / "trial.xpt")
    pd.testing.assert_frame_equal(
        read(tmp_path / "trial.xpt"), read(ROOT / "sample_data/pain_trial.xpt")
    )
