"""Any pool of rows in order of a variable, again and again."""

from collections.abc import Sequence

import numpy as np

from arftool.arrays import Bools, Floats, Ints, index_type
from arftool.splitting.predictors import ranks_in_order

_MANY_ROWS = 20_000
_SORT_COST = 25
"""Sorting a row takes about as long as passing over this many."""

InOrder = tuple[Ints, np.ndarray | None, int]
"""Rows by value, their ranks unless all differ, and the number that have a value."""


class Sorter:
    """Pools are sorted alone until it would have paid to sort all rows, and pick from them."""

    def __init__(self, columns: Sequence[Floats]) -> None:
        self.columns, self._asked = columns, [0] * len(columns)
        self._sorted: dict[int, InOrder] = {}

    def in_order(self, variable: int, pool: Bools) -> InOrder:
        """The pool's rows in order of a variable, with missing values last."""
        column, count = self.columns[variable], int(np.count_nonzero(pool))
        self._asked[variable] += count
        if len(pool) > max(_MANY_ROWS, min(2 * self._asked[variable], _SORT_COST * count)):
            rows = np.flatnonzero(pool)
            order, ranks, observed = ranks_in_order(column.take(rows))
            return rows.take(order), ranks, observed
        if variable not in self._sorted:
            order, ranks, observed = ranks_in_order(column)
            narrow = index_type(len(order)) if len(order) > _MANY_ROWS else np.int64
            self._sorted[variable] = order.astype(narrow, copy=False), ranks, observed
        order, ranks, observed = self._sorted[variable]
        if count == len(pool):
            return order, ranks, observed
        (places,) = pool.take(order, mode="wrap").nonzero()
        ranks = None if ranks is None else ranks.take(places)
        return order.take(places), ranks, int(places.searchsorted(observed))
