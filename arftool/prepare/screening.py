"""Predictors that cannot help: identifiers, constants, and copies of the response."""

import re

import numpy as np

from arftool.arrays import Floats
from arftool.errors import ArfError
from arftool.model.schema import Variable

MAX_LEVELS = 10_000
GLANCE = 32
"""The rows that settle most checks before a whole column is read."""
FEWEST_ROWS = 20
"""In fewer rows, distinct or matching values may be chance."""
_IDENTIFIER = re.compile(
    r".*(?<!lip)(?<!ac)(?<!o)(?<!flu)(?<!pa)id|seqn|(subj|subject|patient|pat|record|case)[ _.]?(no|num|number)?",
    re.I,
)


def names_rows(levels: int, present: int, rows: int) -> bool:
    """Whether text with this many levels is nearly all distinct."""
    return (
        levels > 0.9 * rows
        or levels > FEWEST_ROWS
        and (2 * levels > rows or levels > 0.9 * present)
    )


def fault_of(variable: Variable, values: Floats, named: bool, declared: bool) -> str | None:
    """Why a predictor is of no use. It is `named` as a predictor, or `declared` a factor."""
    if _is_constant(values[:GLANCE]) and _is_constant(values):
        return "empty" if np.isnan(values[0]) else "constant"
    if not variable.categorical:
        return "identifier" if not named and _numbers_rows(variable, values) else None
    levels = len(variable.levels)
    if not declared and names_rows(levels, int((values == values).sum()), len(values)):
        return "identifier"
    return None


def check_levels(variable: Variable) -> None:
    if len(variable.levels) > MAX_LEVELS:
        raise ArfError(
            f"{variable.name} has {len(variable.levels):,} levels, and the limit is "
            f"{MAX_LEVELS:,}. Group them, or use --exclude {variable.name}."
        )


def _is_constant(values: Floats) -> bool:
    """A flag that is Y or blank is not: whether it is missing can be split on."""
    return bool((np.isnan(values) if np.isnan(values[0]) else values == values[0]).all())


def _numbers_rows(variable: Variable, values: Floats) -> bool:
    if variable.kind != "numeric" or len(values) < FEWEST_ROWS:
        return False
    if not _IDENTIFIER.fullmatch(variable.name):
        return False
    return bool((values == np.round(values)).all()) and len(np.unique(values)) == len(values)


def copies_response(
    variable: Variable, values: Floats, response: Variable, outcome: Floats
) -> bool:
    """Whether a predictor has the response's values, or its classes under other names."""
    if len(outcome) < FEWEST_ROWS:
        return False
    if not response.categorical:
        return (
            values[0] == outcome[0] and not variable.categorical and np.array_equal(values, outcome)
        )
    if (
        len(set(values[:GLANCE].tolist())) > len(response.levels)
        and not np.isnan(values[:GLANCE]).any()
    ):
        return False
    classes, known = outcome.astype(np.int64), np.nan_to_num(values, nan=np.inf)
    names = np.empty(len(response.levels))
    names[classes] = known
    return len(set(names.tolist())) == len(names) and np.array_equal(names[classes], known)
