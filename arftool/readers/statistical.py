"""SAS, SPSS and Stata files, through pyreadstat."""

import io
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyreadstat

from arftool.arrays import Floats
from arftool.errors import ArfError
from arftool.readers.content import Content, decoded, read_content
from arftool.readers.table import SECONDS_PER_DAY, Column, Table, spelled, text_column
from arftool.settings import Settings

ValueLabels = Mapping[str, Mapping[str, str]]
"""The labels of values, by the name of their format."""

_YEAR_1, _YEAR_10000 = -62_135_596_800, 253_402_300_800


@dataclass(frozen=True)
class Package:
    """How a statistics package stores its data."""

    title: str
    read: Callable[..., Any]
    epoch: str
    calendars: dict[str, float]
    """The patterns of its date formats, each with the seconds in one unit of the value."""


SAS = Package(
    "SAS",
    pyreadstat.read_sas7bdat,
    "1960-01-01",
    {
        r"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM[A-Z]*"
        r"|([BE]8601|IS8601)D[TZNX]|EURDFDT)[\d.]*": 1,
        r"(DATE|DAY|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|DOWNAME|JULDAY|JULIAN|MONNAME"
        r"|MONTH|MONYY|QTRR?|WEEK(DAT[EX]|DAY)|WORDDAT[EX]|YEAR|YYMON|NLDATE[A-Z]*"
        r"|([BE]8601|IS8601)DA|EURDF(DD|DE|MY|WDX|WKX))[\d.]*": SECONDS_PER_DAY,
    },
)
SPSS = Package("SPSS", pyreadstat.read_sav, "1582-10-14", {r"([AEJS]?DATE|YMDHMS|[MQW].?YR).*": 1})
STATA = Package(
    "Stata",
    pyreadstat.read_dta,
    "1960-01-01",
    {r"%-?t?d.*": SECONDS_PER_DAY, r"%-?tc(?!HH).*": 0.001},
)


def call(package: Package, content: Content, **options: Any) -> tuple[dict[str, list], Any]:
    try:
        return package.read(io.BytesIO(content), output_format="dict", **options)
    except UnicodeError as error:
        raise ArfError(
            f"The {package.title} file's text is unreadable. Give --encoding."
        ) from error
    except Exception as error:  # pyreadstat passes on whatever damaged bytes provoke
        raise ArfError(
            f"The {package.title} file is damaged or of an unsupported kind ({error}). Export it "
            "again, or check --encoding."
        ) from error


def read_package(
    package: Package,
    content: Content,
    settings: Settings,
    notes: list[str],
    formats: ValueLabels | None = None,
) -> Table:
    """`formats` are given for a transport file, which also states no encoding."""
    encoding = settings.encoding if formats is None else "ISO-8859-1"
    _, about = call(package, content, metadataonly=True, encoding=encoding)
    if None in about.column_names:
        raise ArfError(f"The {package.title} file is damaged: a variable has no name.")
    known = {**(formats or {}), **_value_labels(about), **_catalog(settings)}

    def load(names: Sequence[str], verbatim: Collection[str]) -> list[Column]:
        options = {"usecols": list(names), "disable_datetime_conversion": True}
        data, _ = call(package, content, encoding=encoding, **options)
        numeric = [name for name in names if about.readstat_variable_types[name] != "string"]
        cells = data | dict(zip(numeric, _drained([data[name] for name in numeric]), strict=True))
        columns = [_column(package, name, cells[name], about, known) for name in names]
        return columns if formats is None else _redecoded(columns, settings.encoding, notes)

    return Table(about.column_names, load)


def format_key(name: str) -> str:
    """A SAS format's name without its width."""
    return re.sub(r"\d*\.\d*$", "", name).upper()


def _value_labels(about: Any) -> ValueLabels:
    return {
        format_key(name): {
            value.strip() if isinstance(value, str) else spelled(value): label
            for value, label in labels.items()
            if value is not None and label
        }
        for name, labels in about.value_labels.items()
    }


def _catalog(settings: Settings) -> ValueLabels:
    if settings.catalog is None:
        return {}
    catalog = replace(SAS, title="SAS catalog", read=pyreadstat.read_sas7bcat)
    return _value_labels(
        call(catalog, read_content(settings.catalog), encoding=settings.encoding)[1]
    )


def _drained(lists: list[list]) -> list[Floats]:
    """Arrays of the numbers, emptying the lists. The numbers were made row by row, so taking a few
    rows of every column at a time stays in the cache."""
    arrays, step = [np.empty(len(cells)) for cells in lists], 2000
    for start in reversed(range(0, max(map(len, lists), default=0), step)):
        for cells, array in zip(lists, arrays, strict=True):
            array[start : start + step] = np.fromiter(cells[start:], np.float64, len(cells) - start)
            del cells[start:]
    return arrays


def _column(
    package: Package, name: str, cells: list | Floats, about: Any, known: ValueLabels
) -> Column:
    if isinstance(cells, list):
        column = text_column(name, cells)
        column = replace(column, texts=[text or "" for text in column.texts])
    else:
        column = Column(name, cells)
        column = _dated(package, column, about.original_variable_types[name] or "")
    labels = known.get(format_key(about.variable_to_label.get(name, "")), {})
    label = (about.column_names_to_labels[name] or "").strip()
    return replace(column, label=label, value_labels=labels)


def _dated(package: Package, column: Column, pattern: str) -> Column:
    if re.match(r"%-?tcHH", pattern):  # Stata keeps times of day in milliseconds
        return replace(column, values=column.values / 1000)
    for calendar, unit in package.calendars.items():
        if re.fullmatch(calendar, pattern, re.I):
            days = np.floor(column.values) if unit == SECONDS_PER_DAY else column.values
            seconds = days * unit + np.datetime64(package.epoch, "s").astype(np.int64)
            if not ((seconds < _YEAR_1) | (seconds >= _YEAR_10000)).any():
                return column.as_measure(seconds, "datetime")
    return column


def _redecoded(columns: list[Column], encoding: str | None, notes: list[str]) -> list[Column]:
    """Decode all text at once, which was read byte for byte as Latin-1."""
    texts = {
        text
        for column in columns
        for text in (column.label, *column.texts, *column.value_labels.values())
        if not text.isascii()
    }
    if not texts:
        return columns
    raw = sorted(texts)
    joined = decoded("\x1e".join(raw).encode("latin-1", "replace"), encoding, notes)
    proper = dict(zip(raw, joined.split("\x1e"), strict=False))
    return [
        replace(
            column,
            label=proper.get(column.label, column.label),
            texts=[proper.get(text, text) for text in column.texts],
            value_labels={
                proper.get(value, value): proper.get(label, label)
                for value, label in column.value_labels.items()
            },
        )
        for column in columns
    ]


read_sas = partial(read_package, SAS)
read_spss = partial(read_package, SPSS)
read_stata = partial(read_package, STATA)
