"""Whether a column of text holds numbers or dates."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from arftool.errors import ArfError
from arftool.model.schema import Stored
from arftool.readers import dates, numbers
from arftool.readers.table import Column, Notation

FEW_VALUES = 10
"""Up to this many distinct values, `0, 1, 2, 3+` or `5 mg, 10 mg` are levels."""
MOST_CODES = 50
"""Up to this many distinct values, digits that a typed format stores as text are levels."""
MOST = 0.8


class AmbiguityError(ArfError):
    """Values that can be read in two ways."""


def typed(column: Column, notation: Notation, notes: list[str]) -> Column:
    """Numbers or dates if that is what every value plainly is; otherwise the column as it is."""
    if column.stored != "text" or column.category or holds_codes(column, notation):
        return column
    try:
        return _as_numbers(column, notation, notes) or _as_dates(column, notation, notes) or column
    except AmbiguityError:
        return column


def strictly_typed(
    column: Column, notation: Notation, notes: list[str], expected: Stored | None = None
) -> Column:
    """As `typed`, but an ambiguous value or a stray text is an error.

    With `expected`, so is any text that is not of that type.
    """
    if expected is None and (
        column.stored != "text" or column.category or holds_codes(column, notation)
    ):
        return column
    if not column.textual:
        return column
    if expected in (None, "number") and (result := _as_numbers(column, notation, notes)):
        return result
    if expected != "number" and (result := _as_dates(column, notation, notes)):
        return result
    _refuse_strays(column, notation, expected)
    return column


def holds_codes(column: Column, notation: Notation) -> bool:
    texts = [text.strip() for text in column.texts if text.strip()]
    if notation.declared and 0 < len(texts) <= MOST_CODES and all(map(str.isdecimal, texts)):
        return True
    return any(map(numbers.CODE.fullmatch, texts)) and not any("." in text for text in texts)


def _parse_all(parsed: Iterable[float | None]) -> list[float] | None:
    """Stops at the first failure, so that a column of words costs next to nothing."""
    values = []
    for value in parsed:
        if value is None:
            return None
        values.append(value)
    return values


def _readings(
    texts: Sequence[str], parse: Callable[[str, str], float | None], ways: Sequence[str]
) -> dict[str, list[float]]:
    """The values under each way of reading that suits every text."""
    every = {way: _parse_all(parse(text, way) for text in texts) for way in ways}
    return {way: values for way, values in every.items() if values is not None}


def _agreed(column: Column, readings: dict[str, list[float]], doubt: str) -> list[float]:
    first, *others = readings.values()
    for other in others:
        if (differs := np.abs(np.nan_to_num(first) - np.nan_to_num(other)) > 0).any():
            raise AmbiguityError(f"{_place(column, differs)}, {doubt}.")
    return first


def _as_numbers(column: Column, notation: Notation, notes: list[str]) -> Column | None:
    texts, unit = column.texts, ""
    if len(texts) > FEW_VALUES and (bare := numbers.without_unit(texts)):
        texts, unit = bare
    marks = notation.decimal or (".," if any("," in t or "." in t for t in texts) else ".")
    readings = _readings(texts, numbers.parse_number, marks)
    if not readings:
        seconds = _parse_all(map(dates.parse_clock, texts))
        if seconds is None or len(texts) <= FEW_VALUES and not all(map(_has_seconds, texts)):
            return None
        notes.append(f"The times in {column.name} were read as seconds since midnight.")
        return column.as_measure(column.spread(seconds), "number")
    if "." in readings and not any(mark in text for mark in notation.doubtful for text in texts):
        readings = {".": readings["."]}
    doubt = "whose mark may be for decimals or thousands. Give --decimal point or --decimal comma"
    values = _agreed(column, readings, doubt)
    if unit:
        notes.append(f"The values of {column.name} were read as numbers, without their {unit!r}.")
    return column.as_measure(column.spread(values), "number")


def _has_seconds(text: str) -> bool:
    """A few values like 1:20 may be titres; 1:20:00 is a time."""
    return text.count(":") != 1


def _as_dates(column: Column, notation: Notation, notes: list[str]) -> Column | None:
    readings = _readings(column.texts, dates.parse_moment, _orders(column, notation))
    if not readings:
        return None
    options = " or ".join(f"--date-order {order}" for order in readings)
    seconds = _agreed(column, readings, f"where day and month cannot be told apart. Give {options}")
    if any(map(dates.has_short_year, column.texts[:100])):
        notes.append(f"The two-digit years in {column.name} were read as 1969 to 2068.")
    return column.as_measure(column.spread(seconds), "datetime")


def _orders(column: Column, notation: Notation) -> Sequence[str]:
    if notation.date_order:
        return [notation.date_order]
    return dates.possible_orders(column.texts)


def _refuse_strays(column: Column, notation: Notation, expected: Stored | None) -> None:
    """Refuse a column of numbers or dates that other text would turn into a factor."""
    texts, counts = column.texts, column.counts()
    present = np.array([not numbers.is_missing(text) for text in texts], bool)

    def best(parse: Callable[[str, str], float | None], ways: Sequence[str]) -> np.ndarray:
        fits = [np.array([parse(text, way) is not None for text in texts], bool) for way in ways]
        return max(fits, key=np.sum) & present

    def prevails(kind: np.ndarray) -> bool:
        rows, others = counts[kind].sum(), counts[present & ~kind].sum()
        if others <= max(1, rows // 100) and rows > others and kind.sum() > 1:
            return True
        share = max(rows / max(1, rows + others), kind.sum() / max(1, present.sum()))
        return bool(kind.sum() > FEW_VALUES and share >= MOST)

    if expected in (None, "number"):
        read = best(numbers.parse_number, notation.decimal or ".,")
        alike = read | np.array([numbers.resembles_number(text) for text in texts], bool)
        many = alike.sum() > FEW_VALUES and read.sum() < alike.sum() and prevails(alike)
        if expected or prevails(read) or many:
            raise _stray_error(column, present & ~read, "number")
    if expected or prevails(np.array([dates.is_date(text) for text in texts], bool)):
        read = best(dates.parse_moment, _orders(column, notation))
        raise _stray_error(column, present & ~read, "date")


def _stray_error(column: Column, strays: np.ndarray, kind: str) -> ArfError:
    others = int(column.counts()[strays].sum()) - 1
    text = _first(column, strays)
    more = f" ({others:,} more such {'row' if others == 1 else 'rows'})" if others else ""
    if kind == "number" and numbers.is_number(text):
        more += ". Its decimal mark is not that of the other numbers, which --decimal sets"
    elif kind == "date" and dates.is_date(text):
        more += " in the order of the others, which --date-order sets"
    elif not others and column.row(strays[column.values]) == 1 and not re.search(r"#|\d\d", text):
        more += ". If that row holds units, delete it; if names, give its line as --header"
    name = column.name
    return ArfError(
        f"{_place(column, strays)}, which is not a {kind}{more}. Correct it, or in the config "
        f"list it under `missing` or give it a value under `recode`. Or use --factors {name} if "
        f"the column holds categories, or --exclude {name}."
    )


def _first(column: Column, marked: np.ndarray) -> str:
    return column.texts[column.values[marked[column.values].argmax()]].strip()[:60]


def _place(column: Column, marked: np.ndarray) -> str:
    """Where the first of the marked texts stands."""
    row = column.row(marked[column.values])
    return f"Column {column.name}, row {row:,} holds {_first(column, marked)!r}"
