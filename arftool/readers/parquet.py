"""Parquet files."""

import json
from collections.abc import Collection, Sequence

import pyarrow as pa
from pyarrow import parquet

from arftool.errors import ArfError
from arftool.readers.content import Content, check_unpacked
from arftool.readers.dataframe import read_dataframe
from arftool.readers.layout import column_names
from arftool.readers.table import Column, Table
from arftool.settings import Settings

_FAULTS = (pa.ArrowException, OSError, ValueError)


def read_parquet(content: Content, settings: Settings, notes: list[str]) -> Table:
    try:
        file = parquet.ParquetFile(pa.BufferReader(pa.py_buffer(content)))
        stored = file.schema_arrow.names
        attributes = json.loads((file.schema_arrow.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    except _FAULTS as error:
        raise _damaged(error) from error
    names, row_names = column_names(stored)
    originals = dict(zip(names, stored, strict=True))

    def load(wanted: Sequence[str], verbatim: Collection[str]) -> list[Column]:
        check_unpacked(file.metadata.num_rows, len(content))
        try:
            table = file.read([originals[name] for name in wanted], use_threads=settings.jobs != 1)
            table = table.rename_columns(list(wanted))
            table.validate(full=True)
            frame = table.to_pandas(ignore_metadata=True, date_as_object=False)
        except _FAULTS as error:
            raise _damaged(error) from error
        frame.attrs = attributes
        return read_dataframe(frame).load(wanted, verbatim)

    return Table(names, load, row_names=row_names)


def _damaged(error: Exception) -> ArfError:
    return ArfError(f"The Parquet file is damaged or cut short ({error}). Get a new copy.")
