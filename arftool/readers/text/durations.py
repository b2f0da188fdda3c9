"""Durations and times of day, such as 39:23:58, 25:57 or 9:30 PM, in seconds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

from arftool.model.schema import UNKNOWN
from arftool.readers.text.dates import parse_clock
from arftool.readers.text.numbers import is_missing

HOURS, MINUTES, FULL = "%H:%M", "%M:%S", "%H:%M:%S"
_DURATION = re.compile(
    r"(-?)(?:(\d{1,6}) days?,? \+?)?(\d{1,9}):([0-5]\d)(?::([0-5]\d))?(\.\d+)?", re.A
)


@dataclass(frozen=True)
class Durations:
    """`pair` is the reading of two-part values, if there are any. `pattern` is that of all."""

    seconds: list[float]
    pair: str | None
    pattern: str


def parse_durations(texts: Sequence[str], pair: str | None = None) -> Durations | None:
    """None unless every text is a duration, a time of day or missing.

    Unless `pair` says otherwise, 14:27 is hours and minutes if all such values could be times of
    day, and minutes and seconds if not.
    """
    matches = []
    for text in texts:
        matches.append(_DURATION.fullmatch(text.strip()))
        if not matches[-1] and parse_clock(text) is None:
            return None
    known = [match for match in matches if match]
    pairs = [match for match in known if not match[5]]
    clocks = any(
        not (match or is_missing(text)) for match, text in zip(matches, texts, strict=True)
    )
    if pair is None:
        timed = len(pairs) < len(known) or any(int(each[3]) > 24 or each[6] for each in pairs)
        pair = MINUTES if timed and not clocks else HOURS
    seconds = [
        _seconds(match, pair) if match else nan if (clock := parse_clock(text)) is None else clock
        for match, text in zip(matches, texts, strict=True)
    ]
    uniform = len(pairs) in (0, len(known)) and not clocks
    plain = uniform and not any(match[1] or match[2] for match in known)
    pattern = UNKNOWN if not plain else pair if pairs else FULL
    return Durations(seconds, pair if pairs else None, pattern)


def _seconds(match: re.Match[str], pair: str) -> float:
    minus, days, first, second, third, fraction = match.groups()
    clock = 60 * int(first) + int(second)
    clock = 60 * clock + int(third) if third else clock
    value = float(f"{clock}{fraction or ''}") * (60 if pair == HOURS and not third else 1)
    if days:  # as Python and pandas write it, only the days carry the sign
        return 86_400 * int(minus + days) + value
    return -value if minus else value
