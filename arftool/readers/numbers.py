"""Numbers as people write them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from math import nan

MISSING_WORDS = ("", "NA", "N/A", "NaN", "null", ".", "?", "#N/A", "<NA>", "NaT", "#NULL!")
_SAS_MISSING = [f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz_"]
_MISSING = frozenset([word.casefold() for word in MISSING_WORDS] + _SAS_MISSING)
_TYPOGRAPHY = str.maketrans("\u2212\u2013\xa0\u202f\u2009\u2019", "--   '")

# Zero-padded digits, and more digits than a float holds, name something: they measure nothing.
CODE = re.compile(r"0\d+|9\d{15}|\d{17,}")
_CURRENCY = "[$€£¥₹]"
_WITH_UNIT = re.compile(
    rf"(-?)({_CURRENCY}?) ?([-+]?\d(?:[\d.,' ]*\d)?)( ?(?:[%°]|{_CURRENCY}|[^\W\d])\D{{0,12}})?"
)
_QUALIFIED = re.compile(rf"[-<>≤≥=~( ]*{_CURRENCY}? ?[-+]?[\d.,]*\d(?:[-)%*]| \D{{1,12}})?")


def is_missing(text: str) -> bool:
    return text.strip().casefold() in _MISSING


@cache
def _patterns(mark: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    point, group = re.escape(mark), "," if mark == "." else r"\."
    plain = rf"[-+]?(?:(?:\d+(?:{point}\d*)?|{point}\d+)(?:e[-+]?\d+)?|inf|infinity)"
    grouped = rf"[-+]?[1-9]\d{{0,2}}(?:(?:,\d\d)*{group}\d{{3}}|([ '{group}])\d{{3}}(?:\1\d{{3}})*)"
    return re.compile(plain, re.I | re.A), re.compile(rf"{grouped}(?:{point}\d*)?")


def parse_number(text: str, mark: str = ".") -> float | None:
    """The value under a decimal mark: NaN if it is missing, and None if it is no number."""
    plain, grouped = _patterns(mark)
    text = text.strip() if text.isascii() else text.strip().translate(_TYPOGRAPHY)
    if plain.fullmatch(text):
        return float(text.replace(mark, "."))
    if grouped.fullmatch(text):
        return float(re.sub(rf"[^-\d{mark}]", "", text).replace(mark, "."))
    return nan if is_missing(text) else None


def is_number(text: str) -> bool:
    return not is_missing(text) and any(parse_number(text, mark) is not None for mark in ".,")


def resembles_number(text: str) -> bool:
    """True of `<0.5`, `12 mg` and `(3)`, but not of `Site 12` or `10-19`."""
    return _QUALIFIED.fullmatch(text.strip().translate(_TYPOGRAPHY)) is not None


def shown_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of the first cells which can be read only one way have."""
    votes = (
        (parse_number(cell, ",") is None) - (parse_number(cell, ".") is None)
        for cell in cells
        if "." in cell or "," in cell
    )
    lead = sum(islice(filter(None, votes), 300))
    return None if lead == 0 else "." if lead > 0 else ","


def without_unit(texts: Sequence[str]) -> tuple[list[str], str] | None:
    """The bare numbers and their unit, if every value carries the same unit or currency."""
    bare, units = [], set()
    for text in texts:
        if is_missing(text):
            bare.append("")
            continue
        if not (match := _WITH_UNIT.fullmatch(text.strip().translate(_TYPOGRAPHY))):
            return None
        bare.append(match[1] + match[3])
        units.add(match[2] + (match[4] or "").strip())
        if len(units) > 1 or "" in units:
            return None
    return (bare, units.pop()) if units else None
