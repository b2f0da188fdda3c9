"""A filter selects its n from the user's own file, as each language's usual reader loads it."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest

import arftool
from arftool.output.filters import rule_filter, unread_columns
from arftool.readers import delimited
from tests.data import AWKWARD

RANDOM = np.random.default_rng(9)
STEP = RANDOM.integers(0, 40, 200)
MOMENTS = pd.Timestamp("2023-12-25 22:00") + pd.to_timedelta(STEP * 30, "min")
DAYS = pd.Timestamp("2023-12-20") + pd.to_timedelta(STEP, "D")
COLUMNS = {
    "words for missing": [["NA", "?", "#DIV/0!"][n] if n < 3 else str(n / 4) for n in STEP],
    "accounts": [
        f"${n * 90:,}.50" if n > 20 else f"(${20 - n}.25)" if n < 20 else "$-" for n in STEP
    ],
    "percent": [f"{n / 2}%" for n in STEP],
    "decimal commas": [f"{n // 4},{n % 4 * 25}" for n in STEP],
    "iso dates": DAYS.strftime("%Y-%m-%d"),
    "day first": DAYS.strftime("%d/%m/%Y"),
    "month first": [f"{day.month}/{day.day}/{day.year}" for day in DAYS],
    "points": DAYS.strftime("%d.%m.%Y"),
    "sas dates": DAYS.strftime("%d%b%Y"),
    "iso": MOMENTS.strftime("%Y-%m-%dT%H:%M:%S"),
    "minutes": MOMENTS.strftime("%Y-%m-%d %H:%M"),
    "zulu": MOMENTS.strftime("%Y-%m-%dT%H:%M:%SZ"),
    "offset": MOMENTS.strftime("%Y-%m-%d %H:%M:%S+00:00"),
    "half days": MOMENTS.strftime("%m/%d/%Y %I:%M %p"),
    "durations": [f"{n}:05:{n + 10}" for n in STEP],
    "calls": [f"{n + 5:02}:{n + 10}" for n in STEP],
    "clock": [f"{n // 2:02}:{n % 2 * 30:02}" for n in STEP],
    "codes": [f"00{n // 10}" for n in STEP],
    "yes or no": [["No", "Yes", "No", ""][n // 10] for n in STEP],
    "t or f": ["FTTF"[n // 10] for n in STEP],
    "controls": [["a\nb", "\x1b[1mc", "a-b", "d\te"][n // 10] for n in STEP],
}
NOT_IN_SQL = {"sas dates", "half days"}


def counts(model, language, count):
    """For every node and subset, the filter's rows and the model's."""
    (tree,) = model.fit.trees
    rules = {tree.rule(node): node.n for node in tree.nodes}
    rules |= {subset.rule: subset.n for subset in model.fit.subsets}
    assert len(rules) > 2
    filters = [rule_filter(rule, model.fit.schema, language) for rule in rules]
    return count(filters), list(rules.values())


def in_pandas(frame):
    return lambda filters: [int(eval(text, {"df": frame, "pd": pd}).sum()) for text in filters]


def in_sqlite(frame):
    def count(filters):
        with closing(sqlite3.connect(":memory:")) as database:
            frame.to_sql("t", database)
            return [
                database.execute(f"SELECT count(*) FROM t WHERE {f}").fetchone()[0] for f in filters
            ]

    return count


def in_duckdb(path):
    def count(filters):
        with duckdb.connect() as database:
            database.execute("SET TimeZone = 'America/New_York'")
            query = f"SELECT count(*) FROM '{path}' WHERE "
            return [database.execute(query + text).fetchone()[0] for text in filters]

    return count


def in_r(path, folder, reader="read.csv({}, check.names = FALSE)"):
    def count(filters):
        assert not any("\n" in text for text in filters)
        lines = ["data <- " + reader.format(f'"{path}"')]
        lines += [f'cat(nrow(subset(data, {text})), "")' for text in filters]
        (folder / "rules.R").write_text("\n".join(lines))
        return list(map(int, subprocess.check_output(["Rscript", folder / "rules.R"]).split()))

    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    return count


def check(path, reader, folder, **options):
    model = arftool.grow(path, **options)
    language, count = {
        "pandas": lambda: ("pandas", in_pandas(pd.read_csv(path))),
        "read": lambda: ("pandas", in_pandas(arftool.read(path))),
        "sqlite": lambda: ("sql", in_sqlite(pd.read_csv(path, dtype={"codes": str}))),
        "duckdb": lambda: ("sql", in_duckdb(path)),
        "r": lambda: ("r", in_r(path, folder)),
    }[reader]()
    rules = [subset.rule for subset in model.fit.subsets]
    if unread := unread_columns(rules, model.fit.schema, language):
        assert language == "sql"
        assert set(unread) <= NOT_IN_SQL
        return
    found, expected = counts(model, language, count)
    assert found == expected


READERS = ["pandas", "read", "sqlite", "duckdb", "r"]


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("name", COLUMNS)
def test_columns_as_people_write_them(tmp_path, monkeypatch, name, reader):
    monkeypatch.setattr(delimited, "BULK_BYTES", 0 if reader in ("pandas", "duckdb") else 2**30)
    y = np.random.default_rng(1).integers(4, size=200) + 4 * ((STEP > 9) & (STEP < 25))
    pd.DataFrame({name: COLUMNS[name], "y": y}).to_csv(tmp_path / "data.csv", index=False)
    check(tmp_path / "data.csv", reader, tmp_path)


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("name", ["iso.csv", "lod2.csv", "yn.csv", "wrapped_header.csv"])
def test_awkward_text_files(tmp_path, name, reader):
    options = {"recode": {"CRP": {"<0.5": 0.25}}} if name == "lod2.csv" else {}
    check(AWKWARD / name, reader, tmp_path, **options)


def test_zoned_times_in_another_zone():
    path = AWKWARD / "tz.parquet"
    for count in (in_duckdb(path), in_sqlite(pd.read_parquet(path))):
        found, expected = counts(arftool.grow(path), "sql", count)
        assert found == expected
        assert 153 in found


@pytest.mark.parametrize("method", ["ARF", "CART"])
def test_32_bit_floats_as_stored_and_as_widened(tmp_path, method):
    values = np.float32(1) + np.float32(2**-23) * STEP.astype(np.float32)
    for x in (values, np.float32(STEP / 10), np.float32(-STEP / 10)):
        frame = pd.DataFrame({"x": x, "y": RANDOM.normal(size=200) + 4 * (STEP % 20 < 7)})
        frame.to_parquet(path := tmp_path / "a.parquet")
        model = arftool.grow(path, method=method, missing={"x": [3.9]})
        loaded = (frame, frame.astype(float), arftool.read(path))
        for language, count in [
            ("sql", in_duckdb(path)),
            *(("pandas", in_pandas(f)) for f in loaded),
        ]:
            found, expected = counts(model, language, count)
            assert found == expected


def test_a_sas_literal_follows_the_stored_type():
    (midnight,), (text,) = (
        arftool.grow(AWKWARD / name).rules("sas") for name in ("midnight.xpt", "dtc.xpt")
    )
    assert midnight.startswith("RANDDTM >= '15Oct2020:00:00:00'dt")
    assert text.startswith("input(RFSTDTC, anydtdte32.) >= '15Oct2020'd")


def test_frames_with_integer_names_durations_and_labels(tmp_path):
    y = RANDOM.normal(size=200) + 4 * (STEP > 19)
    for column in (pd.to_timedelta(STEP, "h"), STEP.astype(str), STEP + 0.5):
        frame = pd.DataFrame({0: column, 1: y})
        arftool.grow(frame).save(tmp_path / "model.json")
        found, expected = counts(arftool.load(tmp_path / "model.json"), "pandas", in_pandas(frame))
        assert found == expected
    labels = {"arm": {0: "Placebo", 1: "Active"}}
    frame = pd.DataFrame({"arm": STEP // 20, "y": y})
    frame.to_stata(path := tmp_path / "a.dta", write_index=False, value_labels=labels)
    found, expected = counts(arftool.grow(path), "pandas", in_pandas(pd.read_stata(path)))
    assert found == expected


def test_decimals_and_times_of_typed_files(tmp_path):
    y = np.random.default_rng(2).normal(size=200) + 4 * ((STEP > 10) & (STEP < 24))
    frame = pd.DataFrame({"x": [Decimal(int(step)) / 10 for step in STEP], "y": y})
    frame.to_parquet(path := tmp_path / "a.parquet")
    for language, count in (("pandas", in_pandas(pd.read_parquet(path))), ("sql", in_duckdb(path))):
        found, expected = counts(arftool.grow(path), language, count)
        assert found == expected
    frame["x"] = STEP * 600.0
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_format={"x": "TIME8"})
    found, expected = counts(model := arftool.grow(path), "pandas", in_pandas(pd.read_spss(path)))
    assert found == expected
    assert unread_columns([model.fit.subsets[0].rule], model.fit.schema, "sql") == ["x"]
