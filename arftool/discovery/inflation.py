"""How far weights and clusters enlarge the variance of a split on each variable.

It depends on the variable: a patient's age splits whole patients, and the visit splits each of
them. These figures guide the search. A split that may be significant is tested with its own.
"""

import numpy as np

from arftool.arrays import Floats
from arftool.model.schema import Dataset
from arftool.outcomes import Outcome, dependence_of

_GLANCE = 10_000


def inflations(outcome: Outcome, data: Dataset) -> Floats | None:
    """For a split near the middle of each predictor, if the rows have a design."""
    if (design := outcome.design) is None:
        return None
    rows: slice | np.ndarray = slice(None)
    if len(data) > 2 * _GLANCE and design.count():
        assert design.clusters is not None
        step = min(len(data) // _GLANCE, (design.count() or 0) // 200)
        rows = np.flatnonzero(design.clusters % step == 0) if step > 1 else rows
    dependence, found = dependence_of(outcome.take(rows)), []
    for variable, column in zip(data.schema.predictors, data.columns, strict=True):
        values = column[rows]
        known = values[values == values]
        if variable.kind == "factor" or not len(known):
            side = np.nan_to_num(values, nan=len(variable.levels)) % 2
        else:
            middle = np.partition(known, len(known) // 2)[len(known) // 2]
            side = np.where(values == values, np.sign(values - middle), 0.5)
        found.append(dependence.inflation(side).item())
    return np.array(found)
