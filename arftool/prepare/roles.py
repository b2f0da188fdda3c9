"""The columns that are neither response nor predictor: the event, the exposure and the arm."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from arftool.arrays import Floats, Ints
from arftool.errors import ArfError, UsageError
from arftool.options.settings import TREES, Settings
from arftool.prepare.question import Question
from arftool.prepare.rules import Rules
from arftool.readers.choice import Names
from arftool.readers.table import Column, Table
from arftool.words import listed

_TIME = re.compile(
    r"(.*[ _.])?(\w*times?|days?|weeks?|months?|years?|duration|surv\w*|[dpr]fs|os|tte\w*|fu)"
    r"([ _.].*)?",
    re.I,
)
_EVENT = re.compile(
    r"((vital|surv\w*|fu|\w{0,3})[ _.]?)?stat(us)?"
    r"|(.*[ _.])?(events?|cens(or\w*)?|cnsr|dead|death|died|relapse|recur\w*|delta)([ _.].*)?",
    re.I,
)
_ADAM_VALUES = ("AVAL", "AVALC", "CHG", "PCHG", "BASE")
_ADAM_ENDINGS = ("ADT", "ADTM", "ADY", "EVNTDESC", "CNSDTDSC", "SRCDOM", "SRCVAR", "SRCSEQ")
"""In an ADaM file of times, these say when and how each one ended."""


@dataclass(frozen=True)
class Roles:
    """Columns by their names in the data. `levels` are those that `status` was given with."""

    status: str | None = None
    censors: bool = False
    levels: tuple[str, ...] = ()
    exposure: str | None = None
    treatment: str | None = None
    adjust: tuple[str, ...] = ()
    subgroups: tuple[str, ...] = ()
    weights: str | None = None

    @property
    def flags(self) -> list[str]:
        """The columns that are read as yes or no."""
        return [name for name in (self.status, self.treatment) if name]

    @property
    def names(self) -> list[str]:
        """All that must be loaded."""
        return [
            *self.flags,
            *filter(None, [self.exposure, self.weights]),
            *self.adjust,
            *self.subgroups,
        ]


def roles_of(
    table: Table, names: Names, question: Question, settings: Settings, notes: list[str]
) -> tuple[Roles, Question]:
    """The roles, and the question without the predictors that they rule out."""
    if question.status and (settings.event or settings.censor or settings.exposure):
        raise UsageError("--formula already names the event, in Surv(). Give only one.")
    given, ruled_out = question.status or settings.event or settings.censor, set()
    censors = bool(settings.censor) or question.censors
    option = "--formula" if question.status else "--censor" if censors else "--event"
    if given is None and not settings.exposure:
        given = _adam_censor(names, question.response, notes)
        if not (censors := bool(given)):
            _refuse_unnamed_event(table, question.response)
    status, levels = None, ""
    if given and (given.casefold() != "none" or censors):
        name, _, levels = (given, "", "") if names.places(given) else given.partition("=")
        status = names.find(name.strip(), option)
        if settings.method not in TREES:
            raise UsageError(
                f"arf {settings.method.lower()} cannot take the censored time {question.response}. "
                "Use arf grow, or give --event none to take it as a plain number."
            )
        if status.upper() == "CNSR":
            ruled_out = {name for name in question.predictors if name.upper() in _ADAM_ENDINGS}
    roles = Roles(
        status,
        censors,
        tuple(level.strip() for level in levels.split(",") if level.strip()),
        settings.exposure and names.find(settings.exposure, "--exposure"),
        settings.treatment and names.find(settings.treatment, "--treatment"),
        tuple(dict.fromkeys(names.find(name, "--adjust") for name in settings.adjust)),
        tuple(dict.fromkeys(names.find(name, "--subgroups") for name in settings.subgroups)),
    )
    if ruled_out := ruled_out - question.named:
        notes.append(f"Left out as saying how each time ended: {listed(sorted(ruled_out))}.")
    return roles, _without(question, roles, ruled_out, settings)


def _without(question: Question, roles: Roles, ruled_out: set[str], settings: Settings) -> Question:
    single = [question.response, *roles.flags, *filter(None, [roles.exposure])]
    for name in (
        name for name in single if [*single, *{*roles.adjust, *roles.subgroups}].count(name) > 1
    ):
        raise UsageError(f"{name} has two roles in the analysis. Give it one.")
    if roles.status in question.named:
        raise UsageError(f"{roles.status} marks the events, so it cannot be a predictor too.")
    if settings.horizon and not roles.status:
        raise UsageError("--horizon is for a censored time. Give --event or --censor too.")
    if settings.scale and len(single) == 1 and not roles.adjust:
        raise UsageError(
            "--scale needs a comparison: --treatment, --adjust, --event or --exposure."
        )
    return question.without(
        ruled_out | set(roles.flags) | ({*single, *roles.adjust} - question.named)
    )


def _adam_censor(names: Names, response: str, notes: list[str]) -> str | None:
    if response.upper() != "AVAL" or not names.places("CNSR"):
        return None
    notes.append(f"{response} is read as a time that CNSR censors. --event none makes it a number.")
    return "CNSR"


def _refuse_unnamed_event(table: Table, response: str) -> None:
    flags = [name for name in table.names if name != response and _EVENT.fullmatch(name)]
    if not flags or not _TIME.fullmatch(response) or _distinct(table, response) < 4:
        return
    for name in (name for name in flags if 2 <= _distinct(table, name) <= 3):
        raise ArfError(
            f"{response} looks like a time, and {name} like the flag of its event. Taken as plain "
            f"numbers, censored times mislead. Give --event {name} if that marks the events, "
            f"--censor {name} if it marks the censored times, or --event none."
        )


def _distinct(table: Table, name: str) -> int:
    try:
        column = table.load([name], set())[0]
    except ArfError:  # a column that is not in use may hold anything
        return 0
    return len(np.unique(column.values[~column.blank()]))


def refuse_pooled_parameters(
    table: Table, question: Question, rules: Mapping[str, Rules], rows: Ints | None
) -> None:
    """An ADaM file has a row for each parameter, and their values are not one response."""
    name = next((name for name in table.names if name.upper() == "PARAMCD"), None)
    if not name or question.response.upper() not in _ADAM_VALUES or name in question.named:
        return
    if name in rules and rules[name].where is not None:
        return
    column: Column = table.load([name], {name})[0].take(rows).as_text()
    codes = sorted({column.texts[code].strip() for code in np.unique(column.values)} - {""})
    if len(codes) > 1:
        raise ArfError(
            f"{question.response} holds {len(codes):,} different parameters: "
            f"{listed(codes, most=20)}. Choose one, as in: --where \"{name} = '{codes[0]}'\""
        )


def check_measures(column: Column, values: Floats, noun: str, positive: bool) -> None:
    """Times and counts are never negative, and an exposure is `positive`."""
    if (wrong := (values <= 0) if positive else (values < 0)).any():
        raise ArfError(
            f"Column {column.name}, row {column.row(wrong):,} holds {values[wrong.argmax()]:g}, "
            f"and {noun} must be {'above' if positive else 'at least'} 0. Correct it, or list it "
            "under `missing` in the config."
        )


def default_horizon(times: Floats) -> float:
    """The roundest time that a tenth of the rows reach, and that is not far short of the latest."""
    latest = float(np.quantile(times, 0.9, method="lower")) or float(times.max())
    unit = 10.0 ** np.floor(np.log10(latest))
    rounded = (np.floor(latest / step + 1e-9) * step for step in (unit, unit / 2, unit / 10))
    return float(f"{next(each for each in rounded if each >= 0.85 * latest):.6g}")
