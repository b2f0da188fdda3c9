"""How a column of text writes its numbers or dates, so that a filter can read them alike."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import reduce

from arftool.model.schema import ISO, UNKNOWN, Spelling
from arftool.readers.text.numbers import is_missing

MOST_ODD = 50
_CHECKED = 200
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.I | re.A)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_CLOCK_CODES = {
    r"[-+]\d\d:\d\d$|(?<=\d\d)\+\d{4}$|(?<=:\d\d)-\d{4}$": "%z",
    r"\d\d?:\d\d:\d\d": "%H:%M:%S",
    r"\d\d?:\d\d": "%H:%M",
    r"(?<=%S)\.\d+": ".%f",
    r"(?<![%a-z])[ap]m": "%p",
}


def of_numbers(
    base: Spelling, texts: Sequence[str], values: Sequence[float], mark: str
) -> Spelling:
    """`values` are those of `texts`, whose decimal mark is `mark`."""
    present = [(text.strip(), value) for text, value in zip(texts, values, strict=True)]
    present = [(text, value) for text, value in present if value == value]
    base = with_absent(base, texts)
    if mark == "." and all(_PLAIN.fullmatch(text) for text, _ in present):
        return replace(base, form="text") if base.absent or base.declared else base
    letters = {letter for text, _ in present for letter in text} - set("0123456789+-" + mark)
    rewrites = [(letter, "-" * (letter in "(\u2212\u2013")) for letter in sorted(letters)]
    rewrites += [(",", ".")] * (mark == ",")

    def misread(text: str, value: float) -> bool:
        plain = reduce(lambda text, pair: text.replace(*pair), rewrites, text)
        return not _PLAIN.fullmatch(plain) or float(plain) != value

    odd = tuple(sorted({(text, value) for text, value in present if misread(text, value)}))
    if len(odd) > MOST_ODD:
        return replace(base, form="text", pattern=UNKNOWN)
    return replace(base, form="text", rewrites=tuple(rewrites), odd=odd)


def of_dates(base: Spelling, texts: Sequence[str], seconds: Sequence[float]) -> Spelling:
    """With the strptime pattern that gives `seconds` from `texts`, if there is one."""
    pairs = [(text.strip(), at) for text, at in zip(texts, seconds, strict=True) if at == at]
    pairs = pairs[:: len(pairs) // _CHECKED + 1]
    base = replace(with_absent(base, texts), form="text")
    if all(_ISO.fullmatch(text) for text, _ in pairs):
        return replace(base, pattern=ISO)
    patterns = (_pattern(pairs[0][0], order) for order in ("Ymd", "dmY", "mdY"))
    fitting = (each for each in patterns if all(_read(text, each) == at for text, at in pairs))
    return replace(base, pattern=next(fitting, UNKNOWN))


def with_absent(base: Spelling, texts: Sequence[str]) -> Spelling:
    words = {text.strip() for text in texts if is_missing(text)} - {""}
    return replace(base, absent=tuple(sorted(words)))


def _pattern(example: str, order: str) -> str:
    for clock, code in _CLOCK_CODES.items():
        example = re.sub(rf"(?:{clock})(?![\d:])", code, example, count=1, flags=re.I)
    fields = iter(order)

    def code_of(part: re.Match[str]) -> str:
        field = next(fields, "")
        if field == "m" and part[0].isalpha():
            return "%b" if len(part[0]) == 3 else "%B"
        return "%y" if field == "Y" and len(part[0]) == 2 else f"%{field}" if field else part[0]

    pattern = re.sub(r"\d+|(?<!%)[A-Za-z]{3,}", code_of, example)
    return pattern.replace("%H", "%I") if "%p" in pattern else pattern


def _read(text: str, pattern: str) -> float | None:
    with suppress(ValueError, re.error):
        moment = datetime.strptime(text, pattern)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
