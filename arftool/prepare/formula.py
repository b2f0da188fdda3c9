"""Formulas in R's style, such as `log(1+SALES) ~ . - ZIP`. They are parsed, never evaluated."""

import re
from dataclasses import dataclass
from typing import Literal

from arftool.errors import UsageError

Transform = Literal["log", "log1p", "sqrt"]

_NAME = r"""`[^`]+`|"[^"]+"|'[^']+'|[^-+~()*:^|`"'\s](?:[^-+~()*:^|`"']*[^-+~()*:^|`"'\s])?"""
_RESPONSES: dict[str, Transform | None] = {
    rf"log\s*\(\s*1\s*\+\s*({_NAME})\s*\)": "log1p",
    rf"log\s*\(\s*({_NAME})\s*\+\s*1\s*\)": "log1p",
    rf"log1p\s*\(\s*({_NAME})\s*\)": "log1p",
    rf"log\s*\(\s*({_NAME})\s*\)": "log",
    rf"sqrt\s*\(\s*({_NAME})\s*\)": "sqrt",
    rf"({_NAME})": None,
}
_ARGUMENT = r"""`[^`]+`|"[^"]+"|'[^']+'|[^,=()]*[^,=()\s]"""
_SURVIVAL = re.compile(
    rf"Surv\s*\(\s*(?:time\s*=\s*)?({_ARGUMENT})\s*,\s*(?:event\s*=(?!=)\s*)?(1\s*-\s*|!\s*)?"
    rf"({_ARGUMENT})\s*(?:==\s*({_ARGUMENT})\s*)?\)",
    re.I,
)
_TERM = re.compile(rf"\s*([-+]?)\s*({_NAME})\s*")


@dataclass(frozen=True)
class Formula:
    response: str
    transform: Transform | None
    named: tuple[str, ...]
    removed: tuple[str, ...]
    rest: bool
    """Whether `.` adds all other columns."""
    status: str | None = None
    """The second column of `Surv(time, status)`, with its level if it has one."""
    censors: bool = False
    """It was turned round, as in `Surv(AVAL, 1 - CNSR)`."""


def parse_formula(text: str) -> Formula:
    left, tilde, right = text.partition("~")
    if not tilde or not right.strip():
        raise UsageError(
            "--formula needs a response, ~ and predictors, as in 'Y ~ A + B' or 'Y ~ .'."
        )
    survival = _SURVIVAL.fullmatch(left.strip())
    response, transform = _response(survival[1] if survival else left.strip())
    status = survival and "=".join(map(_unquoted, filter(None, survival.groups()[2:])))
    terms: dict[str, list[str]] = {"+": [], "-": []}
    place = 0
    while place < len(right):
        match = _TERM.match(right, place)
        if not match or (place and not match[1]):
            raise UsageError(
                f"--formula cannot be read from {right[place:].strip()[:40]!r} on. Join plain "
                "column names with + or -, in `backticks` if they hold signs. A tree finds "
                "interactions itself, and needs no transformed predictors."
            )
        terms[match[1] or "+"].append(match[2])
        place = match.end()
    if not terms["+"]:
        raise UsageError("--formula adds no predictors. Use . for all other columns.")
    named = tuple(_unquoted(term) for term in terms["+"] if term != ".")
    return Formula(
        response,
        transform,
        named,
        tuple(map(_unquoted, terms["-"])),
        "." in terms["+"],
        status,
        bool(survival and survival[2]),
    )


def _response(text: str) -> tuple[str, Transform | None]:
    for pattern, transform in _RESPONSES.items():
        if match := re.fullmatch(pattern, text, re.I):
            return _unquoted(match[1]), transform
    raise UsageError(
        f"--formula cannot have {text[:40]!r} as its response. Give a column, alone or in log(Y), "
        "log1p(Y), log(1+Y), sqrt(Y) or Surv(TIME, STATUS)."
    )


def _unquoted(name: str) -> str:
    return name[1:-1] if name[0] in "`\"'" else name
