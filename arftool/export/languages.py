"""How SQL, SAS, R and pandas spell tests on a column."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from arftool.model.schema import Stored


@dataclass(frozen=True)
class Joined:
    """Tests that must all hold, or of which one must."""

    every: bool
    tests: Sequence["Joined | str"]


class Language(ABC):
    """The syntax of tests on a column. Only `missing` and `none_of` may hold of a missing value."""

    words = (" and ", " or ")
    truths = ("0 = 1", "1 = 1")

    @abstractmethod
    def column(self, name: str, stored: Stored) -> str: ...

    @abstractmethod
    def measured(self, column: str, kind: str) -> str:
        """A column of text as numbers or dates, missing where it holds neither."""

    @abstractmethod
    def literal(self, value: str, stored: Stored) -> str: ...

    @abstractmethod
    def one_of(self, column: str, literals: list[str]) -> str: ...

    @abstractmethod
    def none_of(self, column: str, literals: list[str]) -> str: ...

    @abstractmethod
    def missing(self, column: str) -> str: ...

    @abstractmethod
    def present(self, column: str) -> str: ...

    def literals(self, values: Sequence[str], stored: Stored) -> list[str]:
        """Text is listed both with and without its outer spaces, which some readers drop."""
        spellings = (each for value in values for each in (value, value.strip()))
        return list(dict.fromkeys(self.literal(each, stored) for each in spellings))

    def compare(self, column: str, sign: str, literal: str) -> str:
        return f"{column} {sign} {literal}"

    def guard(self, column: str, has_low: bool) -> list[str]:
        """What keeps a missing value from passing a comparison."""
        return []

    def write(self, test: Joined | str, within: bool | None = None) -> str:
        if isinstance(test, str):
            return test
        if len(test.tests) < 2:
            return self.write(test.tests[0], within) if test.tests else self.truths[test.every]
        parts = dict.fromkeys(self.write(each, test.every) for each in test.tests)
        text = self.words[not test.every].join(parts)
        return text if within in (None, test.every) else f"({text})"


class Sql(Language):
    """A WHERE clause."""

    words = (" AND ", " OR ")

    def column(self, name: str, stored: Stored) -> str:
        return _doubled(name, '"')

    def measured(self, column: str, kind: str) -> str:
        text = f"NULLIF(TRIM({column}), '')"
        return f"CAST({text} AS DOUBLE PRECISION)" if kind == "numeric" else text

    def literal(self, value: str, stored: Stored) -> str:
        if stored in ("number", "boolean"):
            return value.upper().replace("INF", "9e999")
        return _doubled(value.replace("T", " ") if stored == "datetime" else value, "'")

    def one_of(self, column: str, literals: list[str]) -> str:
        return (
            f"{column} IN ({', '.join(literals)})" if literals[1:] else f"{column} = {literals[0]}"
        )

    def none_of(self, column: str, literals: list[str]) -> str:
        return f"{column} NOT IN ({', '.join(literals)})"

    def missing(self, column: str) -> str:
        return f"{column} IS NULL"

    def present(self, column: str) -> str:
        return f"{column} IS NOT NULL"


class Sas(Sql):
    """The expression of a WHERE statement."""

    def column(self, name: str, stored: Stored) -> str:
        return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.A) else _doubled(name, "'") + "n"

    def measured(self, column: str, kind: str) -> str:
        informat = {"numeric": "best32.", "date": "anydtdte32.", "datetime": "anydtdtm40."}[kind]
        return f"input({column}, {informat})"

    def literal(self, value: str, stored: Stored) -> str:
        if stored == "date":
            return f"'{datetime.fromisoformat(value):%d%b%Y}'d"
        if stored == "datetime":
            return f"'{datetime.fromisoformat(value):%d%b%Y}:{value.partition('T')[2]}'dt"
        if stored == "number":
            return {"inf": ".I", "-inf": ".M"}.get(value, value)
        return str(int(value == "True")) if stored == "boolean" else _doubled(value or " ", "'")

    def missing(self, column: str) -> str:
        return f"missing({column})"

    def present(self, column: str) -> str:
        return f"NOT missing({column})"

    def guard(self, column: str, has_low: bool) -> list[str]:
        return [] if has_low else [self.present(column)]  # SAS ranks missing below every number


class R(Language):
    """A logical vector, never NA, for `subset(data, …)`."""

    words = (" & ", " | ")
    truths = ("FALSE", "TRUE")
    _RESERVED = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA"

    def column(self, name: str, stored: Stored) -> str:
        if not re.fullmatch(r"[A-Za-z][\w.]*", name, re.A) or name in self._RESERVED.split():
            name = _escaped(name, "`")
        return self.measured(name, stored) if stored in ("date", "datetime") else name

    def measured(self, column: str, kind: str) -> str:
        return {
            "numeric": f"suppressWarnings(as.numeric(as.character({column})))",
            "date": f'as.Date({column}, "%Y-%m-%d")',
            "datetime": f'as.POSIXct({column}, tz = "UTC")',
        }[kind]

    def literal(self, value: str, stored: Stored) -> str:
        if stored == "date":
            return f'as.Date("{value}")'
        if stored == "datetime":
            return self.measured(f'"{value.replace("T", " ")}"', stored)
        if stored == "number":
            return value.replace("inf", "Inf")
        return value.upper() if stored == "boolean" else _escaped(value, '"')

    def one_of(self, column: str, literals: list[str]) -> str:
        return f"{column} %in% c({', '.join(literals)})"

    def none_of(self, column: str, literals: list[str]) -> str:
        return f"!({self.one_of(column, literals)})"

    def missing(self, column: str) -> str:
        return f"is.na({column})"

    def present(self, column: str) -> str:
        return f"!is.na({column})"

    def guard(self, column: str, has_low: bool) -> list[str]:
        return [self.present(column)]


class Pandas(Language):
    """A boolean Series on the frame `df`."""

    words = (" & ", " | ")
    truths = ("pd.Series(False, df.index)", "pd.Series(True, df.index)")

    def column(self, name: str, stored: Stored) -> str:
        column = f"df[{name!r}]"
        return self.measured(column, stored) if stored in ("date", "datetime") else column

    def measured(self, column: str, kind: str) -> str:
        if kind == "numeric":
            return f"pd.to_numeric({column}, errors='coerce')"
        return f"pd.to_datetime({column}, errors='coerce', format='ISO8601', utc=True)"

    def literal(self, value: str, stored: Stored) -> str:
        if stored in ("date", "datetime"):
            return f"pd.Timestamp({value!r}, tz='UTC')"
        if stored == "number":
            return value.replace("inf", "float('inf')")
        return value if stored == "boolean" else repr(value)

    def literals(self, values: Sequence[str], stored: Stored) -> list[str]:
        """`pandas.read_csv` turns the text TRUE into a boolean."""
        truths = [repr(each) for each in map(str.title, values) if each in ("True", "False")]
        truths *= stored == "text"
        return list(dict.fromkeys(super().literals(values, stored) + truths))

    def one_of(self, column: str, literals: list[str]) -> str:
        text = literals[0][0] in "'\""  # may stand for other objects, such as `pd.cut`'s intervals
        column += ".astype('string')" * text
        return f"{column}.isin([{', '.join(literals)}])"

    def none_of(self, column: str, literals: list[str]) -> str:
        return "~" + self.one_of(column, literals)

    def missing(self, column: str) -> str:
        return f"{column}.isna()"

    def present(self, column: str) -> str:
        return f"{column}.notna()"

    def compare(self, column: str, sign: str, literal: str) -> str:
        return f"({column} {sign} {literal})"


LANGUAGES: dict[str, Language] = {"sql": Sql(), "sas": Sas(), "r": R(), "pandas": Pandas()}


def _doubled(text: str, quote: str) -> str:
    return quote + text.replace(quote, 2 * quote) + quote


def _escaped(text: str, quote: str) -> str:
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote
