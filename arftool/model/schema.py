"""The variables of an analysis, and the arrays that hold their values."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from arftool.arrays import Floats

Kind = Literal["numeric", "date", "datetime", "factor", "ordered"]
Stored = Literal["number", "text", "boolean", "date", "datetime"]

UNSEEN = -1.0
"""The code of a level that the analysis never saw."""


@dataclass(frozen=True)
class Variable:
    """A column as the analysis sees it, after recoding.

    Values are float64 and NaN is missing. A factor holds indexes into `levels`, a date holds
    days since 1970-01-01, and a datetime holds seconds since then.
    """

    name: str
    kind: Kind = "numeric"
    label: str = ""
    levels: tuple[str, ...] = ()
    stored: Stored = "number"
    """What the column holds in the data, before recoding."""
    originals: tuple[tuple[str, str], ...] = ()
    """Values in the data, each with what it became; "" is missing. Others stand for themselves."""
    value_labels: tuple[tuple[str, str], ...] = ()
    """A factor's codes in the data, each with its label there, which new data may hold instead."""

    @property
    def categorical(self) -> bool:
        return self.kind in ("factor", "ordered")


@dataclass(frozen=True)
class Schema:
    """What is explained, by what, and all that is needed to read new data the same way.

    The response is "numeric" or, if it has two values, is text, or is named in `factors` or
    given `highresp`, a "factor". `targets` are then the levels looked for.
    """

    response: Variable
    predictors: tuple[Variable, ...]
    targets: tuple[str, ...] = ()
    transform: Literal["log", "log1p", "sqrt"] | None = None
    where: tuple[Variable, ...] = ()
    """The columns that chose the rows. Their `levels` are the values kept, as in the data."""

    @property
    def response_name(self) -> str:
        """The response as analysed, such as `log(1+SALES)`."""
        pattern = {None: "{}", "log": "log({})", "log1p": "log(1+{})", "sqrt": "sqrt({})"}
        return pattern[self.transform].format(self.response.name)


@dataclass(frozen=True)
class Source:
    """Where the rows came from, and what was left out. No path means a frame or stdin."""

    path: str | None = None
    sha256: str | None = None
    rows_read: int = 0
    rows_outside_where: int = 0
    rows_without_response: int = 0
    notes: tuple[str, ...] = ()
    """Sentences on what was assumed, merged or left out in reading."""
    repeated_subjects: str | None = None
    """A column of subject identifiers, if some subjects have several of the rows used."""


@dataclass(frozen=True)
class Dataset:
    """One array per predictor, and the response, which is never missing."""

    schema: Schema
    columns: tuple[Floats, ...]
    response: Floats
    source: Source = Source()

    def __len__(self) -> int:
        return len(self.response)

    def take(self, rows: np.ndarray) -> "Dataset":
        columns = tuple(column[rows] for column in self.columns)
        return replace(self, columns=columns, response=self.response[rows])

    def outcome(self, target: str | None) -> Floats:
        """The numeric response, or 1 where a categorical one is `target` and 0 elsewhere."""
        if target is None:
            return self.response
        return (self.response == self.schema.response.levels.index(target)).astype(np.float64)
