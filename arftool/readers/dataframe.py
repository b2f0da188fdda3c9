"""pandas frames. Labels travel in `attrs`, as `arftool.read` leaves them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from arftool.errors import ArfError
from arftool.readers.layout import column_names
from arftool.readers.table import Column, Table, cell_text


def read_dataframe(frame: pd.DataFrame) -> Table:
    names, row_names = column_names([str(name) for name in frame.columns])
    labels, value_labels = (_mapping(frame.attrs.get(key)) for key in ("labels", "value_labels"))

    def load(wanted: Sequence[str], verbatim: Collection[str]) -> list[Column]:
        bare = pd.DataFrame(frame, copy=False)  # pandas would copy `attrs` for every column
        series = dict(zip(names, (values for _, values in bare.items()), strict=True))
        columns = [_column(name, series[name]) for name in wanted]
        if not labels and not value_labels:
            return columns
        return [
            replace(
                column,
                label=str(labels.get(column.name) or ""),
                value_labels={
                    cell_text(value): str(label)
                    for value, label in _mapping(value_labels.get(column.name)).items()
                },
            )
            for column in columns
        ]

    return Table(names, load, row_names=row_names)


def _mapping(value: Any) -> Mapping:
    return value if isinstance(value, Mapping) else {}


def _column(name: str, series: pd.Series) -> Column:
    kind = series.dtype
    if kind == np.float64:
        return Column(name, np.ascontiguousarray(series.to_numpy()))
    if isinstance(kind, pd.CategoricalDtype):
        return _categorical(name, series.cat.codes.to_numpy(), kind)
    if types.is_object_dtype(kind):
        content = types.infer_dtype(series)
        if content in ("integer", "floating", "mixed-integer-float", "decimal"):
            with suppress(OverflowError):  # too many digits for a number: read as text below
                return Column(name, pd.to_numeric(series).to_numpy(np.float64, na_value=np.nan))
    elif kind.kind in "iuf":
        return Column(name, series.to_numpy(np.float64, na_value=np.nan))
    elif kind.kind == "M":
        moments = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
        seconds = (moments - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        return Column(name, seconds).as_measure(seconds, "datetime")
    elif kind.kind == "m":
        return Column(name, series.dt.total_seconds().to_numpy(np.float64, na_value=np.nan))
    try:
        column = _coded(name, *pd.factorize(series))
    except (TypeError, NotImplementedError) as error:
        raise ArfError(f"Column {name} holds lists or records. Use --exclude {name}.") from error
    return replace(column, stored="boolean") if types.infer_dtype(series) == "boolean" else column


def _categorical(name: str, codes: np.ndarray, kind: pd.CategoricalDtype) -> Column:
    levels = _column(name, pd.Series(kind.categories))
    order = levels.as_text()
    if levels.textual:
        column = replace(_coded(name, codes, kind.categories), stored=levels.stored)
    else:
        column = replace(levels, values=np.append(levels.values, np.nan)[codes])
    ranked = tuple(order.texts[code] for code in order.values) if kind.ordered else ()
    return replace(column, category=True, order=ranked)


def _coded(name: str, codes: np.ndarray, distinct: Any) -> Column:
    texts = ["", *map(cell_text, distinct.tolist())]
    return Column(name, codes.astype(np.int64) + 1, "text", texts).compacted()
