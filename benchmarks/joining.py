"""python -m benchmarks.joining

Times a million simulated subjects joined to ten million events, beside reading the two files and
running the same query in DuckDB alone.
"""

import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from pyarrow import csv

from arftool.options.gathering import gather
from arftool.prepare.dataset import prepare
from arftool.readers.formats import open_source
from benchmarks.markdown import heading, row
from benchmarks.speed.timing import seconds

SUBJECTS, EVENTS = 1_000_000, 10_000_000
SUMMARIES = {"SKIN": "bool_or(SYSTEM = 'Skin')", "EVENTS": "count(*)"}
QUERY = f"""
    SELECT * FROM subjects LEFT JOIN (
        SELECT USUBJID, {", ".join(SUMMARIES.values())} FROM events WHERE DAY >= 1 GROUP BY 1
    ) USING (USUBJID)
"""


def compare(keys: np.ndarray, folder: Path) -> list[float]:
    random, files = np.random.default_rng(0), [folder / "subjects.csv", folder / "events.csv"]
    events = {
        "USUBJID": keys[random.integers(SUBJECTS, size=EVENTS)],
        "SYSTEM": pd.Categorical.from_codes(
            random.integers(3, size=EVENTS), ["Skin", "Heart", "Eye"]
        ),
        "DAY": random.integers(-10, 169, EVENTS),
    }
    for file, columns in zip(
        files, ({"USUBJID": keys, "AGE": random.normal(60, 9, SUBJECTS)}, events), strict=True
    ):
        duckdb.from_df(pd.DataFrame(columns)).write_csv(str(file))
    join = {"file": files[1], "where": "DAY >= 1", "summarise": SUMMARIES}

    def read() -> None:
        for file in files:
            table = open_source(file, gather({}), []).table
            table.columns(table.names)

    with duckdb.connect() as connection:
        for file in files:
            connection.register(file.stem, csv.read_csv(file))
        bare = seconds(lambda: connection.sql(QUERY).to_arrow_table(), 3)
    return [
        seconds(lambda: prepare(files[0], gather({"join": join, "response": "SKIN"})), 3),
        seconds(read, 3),
        bare,
    ]


def main() -> None:
    heading("keys", "arf, s", "reading", "DuckDB", "ratio")
    numbers = np.arange(SUBJECTS) + 1001
    for name, keys in (
        ("numbers", numbers),
        ("text", np.char.add("S-", numbers.astype(str)).astype(object)),
    ):
        with tempfile.TemporaryDirectory() as folder:
            ours, *parts = compare(keys, Path(folder))
        row([name, *(f"{each:.2f}" for each in (ours, *parts, ours / sum(parts)))])


if __name__ == "__main__":
    main()
