"""A column as an Arrow array, built from buffers, because `pyarrow.array` imports pandas."""

import numpy as np
import pyarrow as pa

from arftool.readers.table import Column


def to_arrow(column: Column, coded: bool = False) -> pa.Array:
    """If `coded`, each distinct text is held once."""

    def array(kind: pa.DataType, present: np.ndarray, *buffers: np.ndarray | bytes) -> pa.Array:
        parts = (np.packbits(present, bitorder="little"), *buffers)
        return pa.Array.from_buffers(kind, len(present), [pa.py_buffer(part) for part in parts])

    present = ~column.blank()
    if column.spelling.form == "integer":
        integers = [each or 0 for each in column.integers()]
        if all(abs(each) < 2**63 for each in integers):
            return array(pa.int64(), present, np.array(integers, np.int64)[column.values])
    if column.textual:
        texts = [text.strip().encode(errors="replace") for text in column.texts]
        ends = np.cumsum([0, *map(len, texts)], dtype=np.int64)
        distinct = array(pa.large_string(), np.ones(len(texts), bool), ends, b"".join(texts))
        codes = array(pa.int32(), present, np.ascontiguousarray(column.values, np.int32))
        return (
            pa.DictionaryArray.from_arrays(codes, distinct, safe=False)
            if coded
            else distinct.take(codes)
        )
    values = (
        np.ascontiguousarray(column.values)
        if present.all()
        else np.where(present, column.values, 0)
    )
    if column.stored == "date":
        return array(pa.date32(), present, values.astype(np.int32))
    if column.stored == "datetime":
        return array(pa.timestamp("us"), present, np.round(values * 1e6).astype(np.int64))
    small = max(values.max(initial=0), -values.min(initial=0)) < 2**63
    if small and ((whole := values.astype(np.int64)) == values).all():
        return array(pa.int64(), present, whole)
    return array(pa.float64(), present, values)
