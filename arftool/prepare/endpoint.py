"""The parameter and the visit of an ADaM file, without which "Analysis Value" names nothing."""

from dataclasses import replace

import numpy as np

from arftool.arrays import Ints
from arftool.model.schema import Schema
from arftool.readers.choice import Names
from arftool.readers.table import Table

_OF_PARAMETER = {
    "AVAL": "{}",
    "AVALC": "{}",
    "BASE": "Baseline {}",
    "CHG": "Change from baseline in {}",
    "PCHG": "Percent change from baseline in {}",
}


def with_endpoint(schema: Schema, table: Table, rows: Ints | None) -> Schema:
    """The response is labelled by the one parameter and the one visit that these rows have."""
    response, names = schema.response, Names(table.names)
    pattern, label = _OF_PARAMETER.get(response.name.upper()), response.label
    if pattern and (parameter := _only(table, names, ("PARAM", "PARAMCD"), rows)):
        label = pattern.format(parameter)
    if response.name.upper() != "BASE" and (
        visit := _only(table, names, ("AVISIT", "VISIT"), rows)
    ):
        label = f"{label or response.name} at {'visit ' * visit[0].isdigit()}{visit}"
    return replace(schema, response=replace(response, label=label))


def _only(table: Table, names: Names, wanted: tuple[str, ...], rows: Ints | None) -> str | None:
    for place in [place for word in wanted for place in names.places(word)][:1]:
        (column,) = table.load([table.names[place]], ())
        values = column.values if rows is None else column.values[rows]
        if (values == values[0]).all():
            text = (
                column.take(np.array([0]) if rows is None else rows[:1]).as_text().texts[0].strip()
            )
            return column.value_labels.get(text, text)
    return None
