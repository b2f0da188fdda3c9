"""Dates and times as people write them, in seconds since 1970-01-01 UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from math import nan

from arftool.readers.text.numbers import is_missing

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
ORDERS = ("dmy", "mdy", "ymd")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:\d{4}|\d\d)"
_MOMENT = re.compile(
    rf"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?[ ])?
    (?P<date> \d{{4}} [-/.] \d\d? [-/.] \d\d?
      | \d\d? [-/] \d\d? [-/] {_YEAR} | \d\d? \.[ ]? \d\d? \.[ ]? \d{{4}} | \d\d\.\d\d\.\d\d
      | {_DAY} \.?[-/ ]? {_MONTH} ,?[-/ ]? {_YEAR} | {_MONTH} [-/ ] {_DAY} ,?[-/ ] {_YEAR}
      | \d{{4}} [-/ ] {_MONTH} [-/ ] \d\d? )
    (?: (?:[T:]|,?[ ]+) (?P<time> \d\d?:\d\d .*) )?""",
    re.I | re.X | re.A,
)
_UNORDERED = re.compile(r"\s*(?:[a-z]+,? )?\d\d?[-/.] ?\d", re.I)
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONES |= {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_CLOCK = re.compile(
    r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?[ \xa0\u202f]?(?:([ap])\.?m\.?)?"
    rf" ?({'|'.join(_ZONES)})? ?(?:([-+])(\d\d?):?(\d\d)?)?",
    re.I | re.A,
)


def is_date(text: str) -> bool:
    return _MOMENT.fullmatch(text.strip()) is not None


def has_short_year(text: str) -> bool:
    match = _MOMENT.fullmatch(text.strip())
    return match is not None and not re.search(r"\d{4}", match["date"])


def century_start(years: Iterable[int]) -> int:
    """The first of the hundred years in which to place two-digit years.

    The years are cut at their widest gap, which keeps their span shortest, and then moved by
    centuries until their median is not in the future.
    """
    short = sorted(year % 100 for year in years)
    distinct = sorted(set(short))
    gap, first = max(
        ((year - distinct[at - 1] - 1) % 100, year) for at, year in enumerate(distinct)
    )
    median = sorted(first + (year - first) % 100 for year in short)[len(short) // 2]
    return first - gap // 2 + (datetime.now(UTC).year + 1 - median) // 100 * 100


def year_of(seconds: float) -> int:
    return (_EPOCH + timedelta(seconds=seconds)).year


def swapped(seconds: float) -> float:
    """The moment with its day, which is at most 12, taken for its month."""
    moment = _EPOCH + timedelta(seconds=seconds)
    return moment.replace(month=moment.day, day=moment.month).timestamp()


def possible_orders(texts: Iterable[str]) -> tuple[str, ...]:
    """Year first is the custom only with dashes, and month first never is with points."""
    sample = next((text.strip() for text in texts if _UNORDERED.match(text)), None)
    if sample is None:
        return ("ymd",)
    if re.match(r"\d\d?\.", sample):
        return ("dmy",)
    return ORDERS if re.match(r"\d\d-\d\d-\d\d\b", sample) else ORDERS[:2]


def parse_clock(text: str) -> float | None:
    """Seconds since midnight: NaN if it is missing, and None if it is no time of day."""
    if not (match := _CLOCK.fullmatch(text.strip())):
        return nan if is_missing(text) else None
    hour, minute, second, half, name, sign, zone_hours, zone_minutes = match.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    zone = int(sign + "1") * (60 * int(zone_hours) + int(zone_minutes or 0)) if sign else 0
    zone += 60 * _ZONES[name.upper()] if name else 0
    return 3600 * hours + 60 * (int(minute) - zone) + float(second or 0) if hours <= 24 else None


def parse_moment(text: str, order: str = "ymd", first_year: int = 1969) -> float | None:
    """NaN if it is missing, and None if it is no date.

    `order` serves dates that need one, and a two-digit year falls in the century from `first_year`.
    """
    if not (match := _MOMENT.fullmatch(text.strip())):
        return nan if is_missing(text) else None
    day = _parse_day(match["date"], order, first_year)
    clock = parse_clock(match["time"]) if match["time"] else 0
    return None if day is None or clock is None else day + clock


@lru_cache(maxsize=2**16)
def _parse_day(text: str, order: str, first_year: int) -> float | None:
    parts = [part[:3] if part.isalpha() else part for part in _parts(text)]
    if len(parts[0]) == 4:
        order = "ymd"
    elif parts[0].isalpha():
        order = "mdy"
    elif parts[1].isalpha():
        order = "dmy"
    month, year = parts[order.index("m")], parts[order.index("y")]
    if len(year) == 2 and year.isdecimal():
        parts[order.index("y")] = str(first_year + (int(year) - first_year) % 100)
    codes = {"d": "%d", "m": "%b" if month.isalpha() else "%m", "y": "%Y"}
    with suppress(ValueError):
        day = datetime.strptime(" ".join(parts), " ".join(codes[letter] for letter in order))
        return day.replace(tzinfo=UTC).timestamp()
    return None


def _parts(text: str) -> list[str]:
    return re.findall(rf"\d+|{_MONTH}", text, re.I)
