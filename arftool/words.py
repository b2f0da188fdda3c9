"""Counts, lists and numbers as they are written in a sentence."""

import math
import re
from collections.abc import Sequence

LONGEST_NAME = 120
_PLURALS = (
    (r"\b(wo)?man$", r"\1men"),
    (r"\bchild$", "children"),
    (r"\bperson$", "people"),
    (r"\bmouse$", "mice"),
    (r"(?<![aeiou])y$", "ies"),
    (r"(ss|sh|ch|x)$", r"\1es"),
    (r"(s|\b(wo)?men|children|people)$", r"\1"),
)


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun if n == 1 else plural(noun)}"


def plural(noun: str) -> str:
    """Of a word that a user may have given for a row. One that ends in a single s is left."""
    for ending, several in _PLURALS:
        if re.search(ending, noun):
            return re.sub(ending, several, noun)
    return f"{noun}s"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def clipped(text: str, most: int = LONGEST_NAME) -> str:
    """Without its middle if it is too long: names that begin alike tend to differ at the end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def listed(items: Sequence[str], conjunction: str = "and", most: int = 12) -> str:
    """Items as in a sentence: "a, b and c"."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} others"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if items[1:] else "".join(items)


def percent(share: float, decimals: int = 1) -> str:
    """With more decimals if that keeps a few from reading as none, or most as all."""
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{100 * share:.{decimals}f}%"


def number(value: float, scale: float | None = None) -> str:
    """To the decimal place of the third digit of `scale`, so that a column of figures lines up."""
    if not math.isfinite(value):
        return "–"
    scale = abs(scale or value) or 1.0
    decimals = max(0, 2 - math.floor(math.log10(scale)))
    if decimals > 7 or abs(value) >= 1e13:
        further = math.floor(math.log10(max(abs(value) / scale, 1)))
        return f"{value:.{min(2 + further, 15)}e}".replace("-", "−")
    return f"{value:z,.{decimals}f}".replace("-", "−")


def p_value(p: float | None) -> str:
    if p is None:
        return ""
    return "< 0.001" if p < 0.001 else "> 0.99" if p > 0.99 else f"{p:.{3 if p < 0.1 else 2}f}"


def p_statement(p: float | None) -> str:
    if p is None:
        return ""
    return f"p = {p_value(p)}" if 0.001 <= p <= 0.99 else f"p {p_value(p)}"
