"""Numbers as people write them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice, zip_longest
from math import nan

MISSING_WORDS = ("", "NA", "N/A", "NaN", "null", ".", "?", "#N/A", "<NA>", "NaT", "#NULL!")
ERROR_CELL = re.compile(r"#[¡¿]?[A-Z][A-Z/0_]+[!?]|#N/[AD]|#NV")
"""What a spreadsheet shows for a formula that failed, such as #DIV/0!, in any language."""
_SAS_MISSING = [f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz_"]
_MISSING = frozenset([word.casefold() for word in MISSING_WORDS] + _SAS_MISSING)
_TYPOGRAPHY = str.maketrans("\u2212\u2013\xa0\u202f\u2009\u2019", "--   '")

# Zero-padded digits, and more digits than a float holds, name something: they measure nothing.
CODE = re.compile(r"0\d+|-?9\d{15}|-?\d{17,}")
_CURRENCY = "[$€£¥₹]"
_AMOUNT = re.compile(
    rf"(?P<before>[-( ]*(?P<currency>(?:[A-Z]{{1,2}})?{_CURRENCY})?[-+( ]*)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?|-)(?P<inside>\)?)"
    rf"(?P<unit> ?(?:[%°]|{_CURRENCY}|[^\W\d])[^\d()]{{0,12}}?)?(?P<after> ?[-)]?)"
)
_CODES = re.compile(r"-\d+|9+|1?[1-9]?\d(?:,[1-9]?\d)*")
_QUALIFIED = re.compile(rf"[-<>≤≥=~( ]*{_CURRENCY}? ?[-+]?[\d.,]*\d(?:[-)%*]| \D{{1,12}})?")


def is_missing(text: str) -> bool:
    text = text.strip()
    return text.casefold() in _MISSING or text[0] == "#" and ERROR_CELL.fullmatch(text) is not None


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


def table_mark(rows: Sequence[Sequence[str]]) -> str | None:
    """The decimal mark that a table's first rows show. Lists of codes say nothing of it."""
    columns = (Counter(column) for column in zip_longest(*rows, fillvalue=""))
    telling = (
        column for column in columns if not (any("," in x for x in column) and lists_codes(column))
    )
    return shown_mark(cell for column in telling for cell in column)


def shown_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of the first cells which can be read only one way have."""
    votes = (
        (parse_number(cell, ",") is None) - (parse_number(cell, ".") is None)
        for cell in cells
        if "." in cell or "," in cell
    )
    lead = sum(islice(filter(None, votes), 300))
    return None if lead == 0 else "." if lead > 0 else ","


def lists_codes(counts: Counter[str]) -> bool:
    """Whether a column's values, such as 1, 2 and 1,4, may be answers to a multiple choice."""
    texts = [text.strip() for text in counts if not is_missing(text)]
    if not all(map(_CODES.fullmatch, texts)):
        return False
    lists = [list(map(int, text.split(","))) for text in texts if "," in text]
    singles = {int(text) for text in texts if "," not in text}
    halves = all(each[1:] == [5] for each in lists) and (len(lists) > 2 or 5 not in singles)
    if not lists or not singles or halves:
        return False
    if len(lists) > 3 and all(len(singles.intersection(each)) == len(each) for each in lists):
        return True
    if all(each == sorted(set(each)) and each[-1] <= 2 * max(singles) + 2 for each in lists):
        return len(lists) > 1 or singles.issuperset(lists[0])
    alone = sum(count for text, count in counts.items() if text.strip().isdecimal())
    return 2 * alone > counts.total() and all(map(singles.issuperset, lists))


def _split_amount(text: str) -> tuple[str, str] | None:
    """The bare number and its unit. As in accounts, (5) and 5- are negative, and $- is zero."""
    if not (match := _AMOUNT.fullmatch(text.strip().translate(_TYPOGRAPHY))):
        return None
    unit = (match["currency"] or "") + (match["unit"] or "").strip()
    signs = re.sub("[^-()]", "", match["before"] + match["inside"] + match["after"])
    if match["digits"] == "-":
        return ("0", unit) if re.search(_CURRENCY, unit) and not signs else None
    return ("-" * bool(signs) + match["digits"], unit) if signs in ("", "-", "()") else None


def amount_of(text: str, mark: str) -> float | None:
    """As `parse_number`, but any unit is passed over."""
    value = parse_number(text, mark)
    split = _split_amount(text) if value is None else None
    return parse_number(split[0], mark) if split else value


def without_unit(texts: Sequence[str]) -> tuple[list[str], str] | None:
    """Each text as a bare number, and the unit or currency that most of them carry.

    A text that lacks that unit becomes "-", which is no number. None if nothing is to be removed.
    """
    if sum(_split_amount(text) is None for text in texts[:40]) > 20:
        return None
    splits = [_split_amount(text) for text in texts]
    units = Counter(split[1] for split in splits if split)
    if not units:
        return None
    unit = units.most_common(1)[0][0]
    if not unit and all(text.strip().startswith("(") for text in texts if not is_missing(text)):
        return None
    bare = [
        split[0] if split and split[1] == unit else "-" if unit and not is_missing(text) else text
        for text, split in zip(texts, splits, strict=True)
    ]
    return bare, unit
