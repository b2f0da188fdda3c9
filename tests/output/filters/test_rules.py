"""Exported filters, run for real on the original data."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

import arftool
from arftool.model.condition import Condition, selected
from arftool.options.gathering import gather
from arftool.output.filters import rule_filter
from arftool.prepare.dataset import prepare

ROWS = 400
RANDOM = np.random.default_rng(5)


def drawn(*values):
    return pd.Series([values[index] for index in RANDOM.integers(len(values), size=ROWS)])


FRAME = pd.DataFrame(
    {
        "row": np.arange(ROWS),
        "pain": drawn(-1.5, 0.1, 0.1 + 0.2, 7, 99, None),
        "dose": drawn(1, 2, 3, 8, None),
        'arm "a"': drawn(0, 1, 2, 3, None),
        "it's": drawn("O'Brien", 'say "no"', "a\\b", "Yes", "yes", "YES ", "Unk", " ", None),
        "swapped": drawn("A", "B", "C", None),
        "lab": drawn("<0.5", "0.75", "1.5", "12", "ND", "?", None),
        "if": drawn(True, False),
        "stage": pd.Categorical(drawn(1, 2, 3)),
        "seen": pd.to_datetime(drawn("1959-12-31", "2024-01-01", "2024-01-02", None)),
        "at": pd.to_datetime(drawn("2024-01-01 10:00:00", "2024-01-01 10:00:01", None)),
        "visit": drawn("Week 2", "week 2", "Week 4", "Week 8"),
        "y": drawn("yes", "no", "no", "lost", "NA", "", None),
    }
)
SETTINGS = gather(
    {
        "recode": {
            'arm "a"': {0: "Placebo", 1: "Active", 2: "Active"},
            "dose": {"": 0, 8: 2},
            "swapped": {"A": "B", "B": "A", "": "C"},
            "lab": {"<0.5": 0.25},
        },
        "missing": {"pain": [99], "it's": ["Unk"], "lab": ["ND"], "y": ["lost"]},
        "predictors": list(FRAME)[:-1],
        "where": {"visit": ["Week 2", "Week 4"]},
    }
)
DATASET = prepare(FRAME, SETTINGS)


def random_condition(index):
    variable, values = DATASET.schema.predictors[index], DATASET.columns[index]
    missing, low_strict, high_strict, has_low, has_high = (RANDOM.uniform(size=5) < 0.5).tolist()
    if RANDOM.uniform() < 0.1:
        return Condition(index, levels=(), missing=True)
    if variable.categorical:
        codes = RANDOM.permutation(len(variable.levels))[: RANDOM.integers(1, 4)]
        return Condition(index, levels=tuple(codes.tolist()), missing=missing)
    seen = np.unique(values[~np.isnan(values)])
    low, high = sorted(RANDOM.choice([*seen, *(seen[1:] + seen[:-1]) / 2], 2).tolist())
    bounds = (low if has_low else None, high if has_high else None)
    return Condition(index, *bounds, low_strict, high_strict, None, missing)


RULES = [
    tuple(map(random_condition, RANDOM.permutation(range(1, 12))[: 1 + count % 2].tolist()))
    for count in range(240)
]
EXPECTED = [DATASET.columns[0][selected(rule, DATASET.columns)].tolist() for rule in RULES]


def filters(language):
    return [rule_filter(rule, DATASET.schema, language) for rule in RULES]


def test_the_rules_are_worth_testing():
    assert len(DATASET.schema.predictors) == 12
    assert len(set(map(tuple, EXPECTED))) > 100


def test_sql():
    with closing(sqlite3.connect(":memory:")) as database:
        FRAME.to_sql("trial", database)
        for text, expected in zip(filters("sql"), EXPECTED, strict=True):
            rows = database.execute(f'SELECT "row" FROM trial WHERE {text}')
            assert [row for (row,) in rows] == expected, text


def test_duckdb():
    with duckdb.connect() as database:
        database.register("trial", FRAME.astype({"stage": int}))
        for text, expected in zip(filters("sql"), EXPECTED, strict=True):
            rows = database.execute(f'SELECT "row" FROM trial WHERE {text} ORDER BY 1').fetchall()
            assert [row for (row,) in rows] == expected, text


def test_pandas():
    for text, expected in zip(filters("pandas"), EXPECTED, strict=True):
        assert FRAME["row"][eval(text, {"df": FRAME, "pd": pd})].tolist() == expected, text


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r(tmp_path):
    FRAME.to_csv(tmp_path / "trial.csv", index=False)
    lines = ['data <- read.csv("trial.csv", check.names = FALSE, na.strings = "")']
    lines += ['data$`if` <- data$`if` == "True"']
    lines += [f'cat(with(data, row[{text}]), "\\n")' for text in filters("r")]
    (tmp_path / "rules.R").write_text("\n".join(lines))
    output = subprocess.check_output(["Rscript", "rules.R"], cwd=tmp_path, text=True)
    assert [list(map(int, line.split())) for line in output.splitlines()] == EXPECTED


@pytest.mark.parametrize("recode", [{"": "no"}, {"": "no", "lost": ""}])
def test_a_response_whose_blank_is_recoded(recode):
    options = gather({"predictors": "row", "recode": {"y": recode}})
    dataset = prepare(FRAME, options)
    text = rule_filter((), dataset.schema, "pandas")
    assert FRAME["row"][eval(text, {"df": FRAME, "pd": pd})].tolist() == dataset.columns[0].tolist()


def test_sas():
    rule = (
        Condition(1, high=7.0),
        Condition(4, levels=(DATASET.schema.predictors[4].levels.index("O'Brien"),)),
        Condition(9, low=19723.5, missing=True),
    )
    assert rule_filter(rule, DATASET.schema, "sas") == (
        "visit IN ('Week 2', 'Week 4', 'week 2')"
        " AND NOT missing(pain) AND pain <= 7 AND pain NOT IN (99)"
        " AND 'it''s'n = 'O''Brien'"
        " AND (seen >= '02Jan2024:00:00:00'dt OR missing(seen))"
        " AND NOT missing(y) AND y NOT IN ('NA', 'lost', ' ')"
    )


def test_a_pandas_filter_selects_from_a_column_of_intervals():
    frame = pd.DataFrame({"age": pd.cut(np.arange(1, 101), [0, 30, 65, 100])})
    frame["y"] = np.arange(100) >= 65
    (rule,) = arftool.grow(frame).rules("pandas")
    assert eval(rule, {"df": frame, "pd": pd}).tolist() == frame.y.tolist()
