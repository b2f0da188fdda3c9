"""Predictors that cannot help: identifiers, constants, and copies of the response."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arftool.arrays import Floats
from arftool.errors import ArfError
from arftool.model.schema import Variable
from arftool.readers.table import Column, spelled
from arftool.readers.text.dates import is_date
from arftool.readers.text.numbers import CODE, is_number, resembles_number

MAX_LEVELS = 10_000
GLANCE = 32
"""The rows that settle most checks before a whole column is read."""
FEWEST_ROWS = 20
"""In fewer rows, distinct or matching values may be chance."""
SERIAL_DAYS = (36_526, 51_136)
SUBJECT = re.compile(r"u?(subj|subject|patient|pat|participant)[ _.]?(id|no|num|number)?", re.I)
_IDENTIFIER = re.compile(
    r".*(?<!lip)(?<!ac)(?<!o)(?<!flu)(?<!pa)id|seqn|(record|case|pat|p?id)[ _.]?(no|nr|num|number)|"
    + SUBJECT.pattern,
    re.I,
)
_MEASURE = re.compile(
    r"^[txyz]\d*$|(?i:(?<![a-z])(time|day|week|month|year|hour|minute|second|period|age|dose|rank)s?(?![a-z]))"
)
_ON_TREATMENT = re.compile(
    r"(TRT|TR\d\d)E(DT|DTM|TM)F?|(TRT|TR\d\d)DUR[DMY]?|COMP(L|\d+)F[LN]|DISCONFL|DSRAEFL|DCDECOD|"
    r"DC[ST]?REAS\w*|EO[ST]\w+|DTH\w+|RFEN(DT|DTC)|LSTALVDT|AVGDD|CUMDOSE|TRTCMP\w*|VISNUMEN|"
    r"A(DT|DTM|DY)|DTYPE|AWTDIFF|[A-Z]{1,3}SEQ",
    re.I,
)


def after_treatment(names: Sequence[str]) -> set[str]:
    """In a CDISC file, the standard columns that record what happened once treatment began.

    Beside the planned visit, the visit that took place is one: it shows who left early.
    """
    known = {name.upper() for name in names}
    actual = ("VISIT", "VISITNUM") if "AVISIT" in known else ()
    later = {x for x in names if _ON_TREATMENT.fullmatch(x) or x.upper() in actual}
    return later if "USUBJID" in known else set()


def names_rows(levels: int, present: int, rows: int) -> bool:
    """Whether text with this many levels is nearly all distinct."""
    return (
        levels > 0.9 * rows
        or levels > FEWEST_ROWS
        and (2 * levels > rows or levels > 0.9 * present)
    )


def is_plainly_names(column: Column) -> bool:
    """Spares a long column of names the work of being made a factor, only to be left out."""
    rows = len(column.values)
    if len(column.texts) <= MAX_LEVELS or not names_rows(len(column.texts), rows, rows):
        return False
    sample = column.texts[:: len(column.texts) // 1000]
    measures = [
        text for text in sample if resembles_number(text) or is_number(text) or is_date(text)
    ]
    return 2 * sum(not CODE.fullmatch(text) for text in measures) < len(sample)


def serial_date_notes(variable: Variable, values: Floats) -> list[str]:
    """A warning if numbers are all days from 2000 to 2039, as a spreadsheet counts them."""
    if variable.kind != "numeric" or values[0] < SERIAL_DAYS[0] or values[0] >= SERIAL_DAYS[1]:
        return []
    outside = (values < SERIAL_DAYS[0]) | (values >= SERIAL_DAYS[1])
    if outside.any() or (values % 1 > 0).any() or not (values % 10 > 0).any():
        return []
    return [f"{variable.name} is read as numbers, but may be dates that lost their format."]


def fault_of(variable: Variable, values: Floats, named: bool, declared: bool) -> str | None:
    """Why a predictor is of no use. It is `named` as a predictor, or `declared` a factor."""
    if _is_constant(values[:GLANCE]) and _is_constant(values):
        return "empty" if np.isnan(values[0]) else "constant"
    levels = 0 if declared else len(variable.levels)
    if levels and names_rows(levels, int((values == values).sum()), len(values)):
        return "identifier"
    if named or declared:
        return None
    if _numbers_rows(variable, values):
        return "identifier"
    repeated = SUBJECT.fullmatch(variable.name) and len(np.unique(values)) > FEWEST_ROWS
    return "repeated identifier" if repeated else None


def described(variable: Variable, values: Floats) -> Variable:
    """With what a phrase about it needs to know of its values."""
    pair: tuple[float, ...] = ()
    if variable.kind == "numeric" and len({x for x in values[:GLANCE].tolist() if x == x}) <= 2:
        ends = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        pair = () if ((values > ends[0]) & (values < ends[1])).any() else ends
    return replace(variable, pair=pair, gapped=bool(np.isnan(values.min())))


def check_levels(variable: Variable) -> None:
    if len(variable.levels) > MAX_LEVELS:
        raise ArfError(
            f"{variable.name} has {len(variable.levels):,} levels, and the limit is "
            f"{MAX_LEVELS:,}. Group them, or use --exclude {variable.name}."
        )


def _is_constant(values: Floats) -> bool:
    """A flag that is Y or blank is not: whether it is missing can be split on."""
    return bool((np.isnan(values) if np.isnan(values[0]) else values == values[0]).all())


def counts_rows(column: Column) -> bool:
    """Whether a column numbers the file's rows from 0 or 1, in any order, and is not named like
    a measure. One that is named like an identifier is left to `fault_of`."""
    values = column.values
    if _MEASURE.search(column.name) or _IDENTIFIER.fullmatch(column.name):
        return False
    if column.stored != "number" or len(values) < FEWEST_ROWS or (values[:GLANCE] % 1 != 0).any():
        return False
    if (least := values.min()) not in (0, 1) or values.max() != least + len(values) - 1:
        return False
    return np.array_equal(np.sort(values), least + np.arange(len(values)))


def _numbers_rows(variable: Variable, values: Floats) -> bool:
    if variable.kind != "numeric" or len(values) < FEWEST_ROWS:
        return False
    if not _IDENTIFIER.fullmatch(variable.name):
        return False
    return bool((values == np.round(values)).all()) and len(np.unique(values)) == len(values)


def copies_response(
    variable: Variable, values: Floats, response: Variable, outcome: Floats
) -> bool:
    """Whether a predictor has the response's values, or its classes under other names."""
    if len(outcome) < FEWEST_ROWS:
        return False
    if not response.categorical:
        return (
            values[0] == outcome[0] and not variable.categorical and np.array_equal(values, outcome)
        )
    glance = zip(outcome[:GLANCE].tolist(), map(spelled, values[:GLANCE].tolist()), strict=True)
    seen: dict[float, str] = {}
    if any(seen.setdefault(level, value) != value for level, value in glance):
        return False
    classes, known = outcome.astype(np.int64), np.where(np.isnan(values), np.inf, values)
    names = np.empty(len(response.levels))
    names[classes] = known
    return len(set(names.tolist())) == len(names) and np.array_equal(names[classes], known)
