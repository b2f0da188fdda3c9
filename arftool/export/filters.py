"""A rule as a filter on the original data, in SQL, SAS, R or pandas."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from arftool.errors import UsageError, suggestion
from arftool.export.languages import LANGUAGES, Joined, Language
from arftool.model.condition import Condition, Rule
from arftool.model.schema import Schema, Stored, Variable
from arftool.prepare.rules import measure_of
from arftool.readers.table import spelled
from arftool.settings import Settings


def rule_filter(rule: Rule, schema: Schema, settings: Settings, language: str) -> str:
    """The filter that selects a rule's rows from the data as it was before recoding."""
    if (syntax := LANGUAGES.get(language.casefold())) is None:
        raise UsageError(
            f"Rules cannot be written in {language!r}.{suggestion(language, LANGUAGES)}"
        )
    tests: list[Joined | str] = [_among(each, each.levels, syntax) for each in schema.where]
    tests += [_test(condition, schema.predictors[condition.variable], syntax) for condition in rule]
    return syntax.write(Joined(True, [*tests, *_has_value(schema.response, syntax)]))


def _test(condition: Condition, variable: Variable, syntax: Language) -> Joined:
    if not variable.categorical:
        return _range(condition, variable, syntax)
    codes = range(len(variable.levels)) if condition.levels is None else condition.levels
    levels = [variable.levels[code] for code in codes] + [""] * condition.missing
    sources: dict[str, list[str]] = {}
    for old, new in variable.originals:
        sources.setdefault(new, []).append(old)
    changed = dict(variable.originals)
    values = [
        value
        for level in levels
        for value in sources.get(level, []) + [level] * _stands_for_itself(level, sources, changed)
    ]
    return _among(variable, values, syntax)


def _stands_for_itself(level: str, sources: dict[str, list[str]], changed: dict[str, str]) -> bool:
    return level not in changed and (not level or level not in sources)


def _among(variable: Variable, values: Sequence[str], syntax: Language) -> Joined:
    """The column holds one of these values of the data, where "" is missing."""
    column = syntax.column(variable.name, variable.stored)
    listed = [value for value in values if value or variable.stored == "text"]
    tests = [syntax.one_of(column, syntax.literals(listed, variable.stored))] if listed else []
    blank = any(not value.strip() for value in values)
    return Joined(False, tests + [syntax.missing(column)] * blank)


def _range(condition: Condition, variable: Variable, syntax: Language) -> Joined:
    stored: Stored = "number" if variable.kind == "numeric" else variable.kind  # type: ignore[assignment]
    column = syntax.column(variable.name, variable.stored)
    value = syntax.measured(column, variable.kind) if variable.stored == "text" else column
    became = {"": "", **dict(variable.originals)}
    results = np.array([measure_of(new, stored) for new in became.values()], np.float64)
    taken_in = [old for old, met in zip(became, condition.holds(results), strict=True) if met]
    alternatives: list[Joined | str] = []
    if condition.levels is None:
        bounds = [
            syntax.compare(value, sign, syntax.literal(spelled(bound, stored), stored))
            for sign, bound in _bounds(condition, stored)
        ]
        guard = (
            syntax.guard(value, condition.low is not None) if bounds else [syntax.present(value)]
        )
        if others := [old for old in became if old and old not in taken_in]:
            bounds.append(syntax.none_of(column, syntax.literals(others, variable.stored)))
        alternatives.append(Joined(True, guard + bounds))
    alternatives += _among(variable, taken_in, syntax).tests
    return Joined(False, alternatives)


def _bounds(condition: Condition, stored: Stored) -> list[tuple[str, float]]:
    """A date's bounds fall at the starts of days, where a stored time of 00:00 changes nothing."""
    low, high = condition.low, condition.high
    if stored == "date":
        if low is not None:
            low = math.floor(low) + 1 if condition.low_strict else math.ceil(low)
        if high is not None:
            high = math.ceil(high) if condition.high_strict else math.floor(high) + 1
        condition = replace(condition, low_strict=False, high_strict=True)
    signs = (">" if condition.low_strict else ">=", "<" if condition.high_strict else "<=")
    return [
        (sign, bound) for sign, bound in zip(signs, (low, high), strict=True) if bound is not None
    ]


def _has_value(response: Variable, syntax: Language) -> list[Joined | str]:
    became = dict(response.originals)
    column = syntax.column(response.name, response.stored)
    absent = [old for old, new in became.items() if old and not new]
    if not became.get(""):
        absent += [""] * (response.stored == "text")
        tests = [syntax.none_of(column, syntax.literals(absent, response.stored))] if absent else []
        return [syntax.present(column), *tests]
    if not absent:
        return []
    known = syntax.none_of(column, syntax.literals(absent, response.stored))
    return [Joined(False, [syntax.missing(column), known])]
