"""Tables on their way out. Text that a spreadsheet would run as a formula is defused."""

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import Any

import click

LOOKS_LIKE_FORMULA = r"^[=+\-@\t\r]"
PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def echo_table(table: dict[str, list[Any]], form: str) -> None:
    rows = list(zip(*table.values(), strict=True))
    if form == "json":
        objects = [dict(zip(table, row, strict=True)) for row in rows]
        click.echo(json.dumps(objects, indent=1, ensure_ascii=False).encode())
    elif form == "csv":
        click.echo(_csv([tuple(table), *rows]), nl=False)
    else:
        from arftool.terminal import table_text

        click.echo(table_text(table))


def large_csv(columns: dict[str, Any]) -> bytes:
    """Numpy or Arrow columns as CSV, written by Arrow."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    def defused(column: Any) -> Any:
        column = column if isinstance(column, pa.Array | pa.ChunkedArray) else pa.array(column)
        if pa.types.is_primitive(column.type):
            return column
        column = column.cast(pa.string())
        formula, plain = (
            pc.match_substring_regex(column, each) for each in (LOOKS_LIKE_FORMULA, PLAIN_NUMBER)
        )
        return pc.if_else(
            pc.and_not(formula, plain), pc.binary_join_element_wise("'", column, ""), column
        )

    body = io.BytesIO()
    body.write(_csv([tuple(columns)]))
    table = pa.table([defused(column) for column in columns.values()], list(columns))
    pyarrow.csv.write_csv(table, body, pyarrow.csv.WriteOptions(include_header=False))
    return body.getvalue()


def _csv(rows: list[tuple[Any, ...]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_defused, row) for row in rows)
    return text.getvalue().encode()


def _defused(value: Any) -> Any:
    risky = isinstance(value, str) and re.match(LOOKS_LIKE_FORMULA, value)
    return f"'{value}" if risky and not re.match(PLAIN_NUMBER, value) else value


def echo_notes(notes: Iterable[str], unplaced: int = 0) -> None:
    for note in notes:
        click.echo(note, err=True)
    if unplaced:
        rows = "1 row has" if unplaced == 1 else f"{unplaced:,} rows have"
        reason = "a level or a missing value that a split never saw"
        click.echo(f"{rows} {reason} among its own rows, and stayed at its node.", err=True)
