"""The kinds of response, one to a file. No code elsewhere asks which kind it has."""

import numpy as np

from arftool.arrays import Floats
from arftool.model.schema import Dataset, Schema
from arftool.outcomes.base import NodeFigures, NodeRows, Outcome
from arftool.outcomes.classes import Classes
from arftool.outcomes.mean import Mean
from arftool.outcomes.median import Median
from arftool.outcomes.terms import Terms

__all__ = ["NodeFigures", "NodeRows", "Outcome", "Terms", "outcome_for", "outcome_of"]


def outcome_of(data: Dataset, statistic: str = "mean") -> Outcome:
    """The response of all the data's rows, as one node."""
    return outcome_for(data.schema, statistic, data.response)


def outcome_for(schema: Schema, statistic: str = "mean", values: Floats | None = None) -> Outcome:
    """The one place that picks the kind. Without `values`, it serves a saved model."""
    values = np.empty(0) if values is None else values
    starts = np.array([0, len(values)])
    if schema.response.categorical:
        return Classes(values, starts, levels=schema.response.levels, sought=schema.targets)
    return (Median if statistic == "median" else Mean)(values, starts)
