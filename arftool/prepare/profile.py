"""Each column of a data set, as an analysis would see it."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from arftool.arrays import Floats
from arftool.errors import ArfError
from arftool.model.condition import value_text
from arftool.model.schema import Variable
from arftool.options.settings import Settings
from arftool.prepare.dataset import load_columns
from arftool.prepare.encoding import encode
from arftool.prepare.opening import stepped
from arftool.prepare.rules import NO_RULES, Rules, rules_by_column
from arftool.prepare.screening import fault_of, is_plainly_names, serial_date_notes
from arftool.prepare.subjects import repeated_subjects
from arftool.prepare.where import kept_rows
from arftool.readers.choice import Names
from arftool.readers.formats import DataSource, open_source
from arftool.readers.table import Column, Notation

MOST_CODES = 12
MOST_NAMED_CODES = 500
_CODE_NAME = re.compile(r"site|cent(er|re)|region|country|zip|code|(cd|id|gp|grp|group)$", re.I)


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    type: str
    """A kind of variable, or "text" for names and for values that cannot be typed."""
    label: str
    missing: int
    distinct: int
    levels: list[str] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    """The rows at each level."""
    min: float | str | None = None
    max: float | str | None = None
    looks_like_codes: bool = False
    left_out: str | None = None
    """Why it is no predictor by default: an identifier, constant or empty."""
    problem: str | None = None
    """The error that an analysis which used it would stop with."""


@dataclass(frozen=True)
class Profile:
    rows: int
    columns: list[ColumnProfile]
    notes: list[str]
    repeats: str | None = None
    """A sentence, if subjects have several rows."""


def profile(source: DataSource, settings: Settings) -> Profile:
    notes: list[str] = []
    opened = stepped(open_source(source, settings, notes), settings, notes)
    table = opened.table
    rules = rules_by_column(Names(table.names), settings)
    loaded = load_columns(table, table.names, rules, notes)
    rows, _ = kept_rows(loaded, rules, opened.kept)
    columns = []
    for name, column in loaded.items():
        described = _described(column.take(rows), rules.get(name, NO_RULES), table.notation, notes)
        if name in table.row_names:
            described = replace(described, left_out="identifier")
        columns.append(described)
    size = len(loaded[table.names[0]].values if rows is None else rows)
    repeats = None
    if subjects := repeated_subjects(loaded, rows, set()):
        sizes = np.bincount(subjects.codes)
        repeats = (
            f"There are several rows per subject: {subjects.columns[0]} has {len(sizes):,} "
            f"subjects, with up to {sizes.max():,} rows each."
        )
    return Profile(size, columns, list(dict.fromkeys(notes)), repeats)


def _described(column: Column, rules: Rules, notation: Notation, notes: list[str]) -> ColumnProfile:
    if not rules.categorical and is_plainly_names(column):
        return replace(_untyped(column), left_out="identifier")
    try:
        variable, values = encode(column, rules, notation, notes)
    except ArfError as error:
        return replace(_untyped(column), problem=str(error))
    notes += serial_date_notes(variable, values)
    seen, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    fault = fault_of(variable, values, named=False, declared=rules.categorical)
    missing = len(values) - int(counts.sum())
    common = ColumnProfile(
        column.name, variable.kind, variable.label, missing, len(seen), left_out=fault
    )
    if variable.categorical and fault == "identifier":
        return replace(common, type="text")
    if variable.categorical or not len(seen):
        return replace(common, levels=list(variable.levels), counts=counts.tolist())
    low, high = (
        value if variable.kind == "numeric" else value_text(value, variable)
        for value in seen[[0, -1]].tolist()
    )
    codes = not fault and _looks_like_codes(variable, seen, len(values))
    return replace(common, min=low, max=high, looks_like_codes=codes)


def _untyped(column: Column) -> ColumnProfile:
    kind = "text" if column.textual else "numeric"
    distinct = sum(1 for text in column.as_text().texts if text.strip())
    return ColumnProfile(column.name, kind, column.label, int(column.blank().sum()), distinct)


def _looks_like_codes(variable: Variable, seen: Floats, rows: int) -> bool:
    """A few repeated whole numbers. Two would split alike as numbers or as levels."""
    most = MOST_NAMED_CODES if _CODE_NAME.search(variable.name) else MOST_CODES
    few = 2 < len(seen) <= min(most, rows // 2)
    return variable.kind == "numeric" and few and bool((seen == np.round(seen)).all())
