"""A long array of few values as a byte for each, so that reading it out of order stays cached."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from arftool.arrays import Ints, chunks

LEAST_ROWS = 1 << 20


@dataclass(frozen=True)
class Palette:
    values: Ints
    codes: np.ndarray

    def take(self, places: np.ndarray, mode: Literal["wrap"]) -> Ints:
        return self.values.take(self.codes.take(places, mode=mode), mode=mode)


def compact(values: Ints) -> Ints | Palette:
    """A palette if each value's leading bits and last bit tell it from the others.

    They do for the statistic of a binary or ordinal response, whose equals differ by at most 1.
    """
    if len(values) < LEAST_ROWS or len(np.unique(values[:1000])) > 256:
        return values
    lowest = int(values.min())
    shift = ((int(values.max()) - lowest) >> 7).bit_length()
    palette = Palette(np.full(256, lowest), np.empty(len(values), np.uint8))
    for chunk in chunks(len(values)):
        codes = (values[chunk] - lowest) >> shift << 1 | values[chunk] & 1
        palette.values[codes], palette.codes[chunk] = values[chunk], codes
    fits = (
        np.array_equal(palette.values.take(palette.codes[c]), values[c])
        for c in chunks(len(values))
    )
    return palette if all(fits) else values
