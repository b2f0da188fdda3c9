"""Variables that matter only because they go with another."""

from collections.abc import Iterable, Sequence

import numpy as np

from arftool.arrays import Floats
from arftool.discovery.scored_rows import ScoredRows

_BINS = 8
_GLANCE = 20_000
MOSTLY = 0.5
"""A variable stands in for another that accounts for this share of its effect, or for half as
much if what is left is within `_CHANCE_Z` standard errors of nothing."""
_CHANCE_Z = 2.5


def stand_ins(variables: Iterable[int], used: Sequence[int], scored: ScoredRows) -> dict[int, int]:
    """For each of the `variables` that stands in for one of those `used`, that one. Of two
    that serve about as well, it is the earlier.

    If the response depends on w alone, the effect of v is the mean, given v, of the effect of w.
    The slope of the one effect on the other is then 1, and if the two are unrelated it is 0.
    """
    if not used or not (variables := list(variables)):
        return {}
    effects, found = np.array([_effect(each, scored)[0] for each in used]), {}
    for variable in variables:
        effect, bins = _effect(variable, scored)
        squares = np.einsum("i,i", effect, effect)
        beyond_chance = max(squares - (bins - 1), squares / 4, 1e-9)
        shares = np.einsum("ji,i->j", effects, effect) / beyond_chance
        little_left = (1 - shares) ** 2 * squares < _CHANCE_Z**2
        if (enough := (shares >= MOSTLY) | (shares >= MOSTLY / 2) & little_left).any():
            found[variable] = used[(enough & (shares >= 0.8 * shares.max())).argmax()]
    return found


def _effect(variable: int, scored: ScoredRows) -> tuple[Floats, int]:
    """Each row's mean standardised score in its bin of a variable, and the number of bins."""
    column, about = scored.columns[variable], scored.variables[variable]
    if about.kind == "factor":
        bins = np.fmin(column, len(about.levels)).astype(np.int64)
    else:
        some = np.sort(column[:: len(column) // _GLANCE + 1])
        some = some[~np.isnan(some)]
        edges = np.unique(some[np.arange(_BINS) * len(some) // _BINS]) if len(some) else ()
        narrow = np.isnan(column).view(np.int8) * np.int8(_BINS + 1)
        for edge in edges:
            narrow += column > edge
        bins = narrow.astype(np.int64)
    (counts, held, sums), whole = scored.by_code(bins, slice(None)), scored.moments
    means = whole.mean + (sums - whole.mean * held) / np.maximum(counts, 1)
    return ((means - whole.mean) / np.sqrt(whole.variance)).take(bins), int(
        np.count_nonzero(counts)
    )
