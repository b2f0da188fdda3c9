"""Numbers that a file stores in fewer than 64 bits.

Stata's default float holds 6.1 as 6.0999999, and a short SAS number as 6.099998. The analysis
works on the decimal that was typed, and an exported filter must allow for what the file holds.
"""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np
from msgspec import Struct

from arftool.arrays import Floats

_EXACT_POWERS = 22
"""A float64 holds the powers of ten exactly up to this one."""


class Precision(Struct, frozen=True):
    """A floating-point format with `bits` of mantissa, whose exponent moves `step` bits at a time.

    A value is rounded to fit or, as SAS does it, `cut` towards zero.
    """

    bits: int
    step: int = 1
    cut: bool = False

    def spacing(self, values: Floats) -> Floats:
        """The distance between neighbouring stored numbers, near each value."""
        return np.ldexp(1.0, -(-np.frexp(values)[1] // self.step) * self.step - self.bits)

    def stored(self, values: Floats) -> Floats:
        """What the file holds for each value."""
        spacing = self.spacing(values)
        return (np.trunc if self.cut else np.rint)(values / spacing) * spacing

    def widened(self, values: Floats) -> Floats:
        """For each stored value, the shortest decimal that is stored as it.

        Where values are cut, that is done only if all were plainly typed with few digits. Others
        were computed, and have lost their last digits for good.
        """
        result, left = values.copy(), np.flatnonzero(np.isfinite(values) & (values != 0))
        # A decimal with this few digits always survives storage, so it is found by rounding.
        fewest = max(int((self.bits - self.step) * math.log10(2)), 1)
        for digits in range(fewest, 16):
            held = values[left]
            middle = held + np.copysign(self.spacing(held) / 2, held) if self.cut else held
            decimals = _rounded(middle, digits)
            fits = self.stored(decimals) == held
            result[left[fits]], left = decimals[fits], left[~fits]
            if self.cut or not len(left):
                return values if len(left) else result
        return result

    def stored_value(self, value: float) -> float:
        return float(self.stored(np.array([value]))[0]) if math.isfinite(value) else value

    def edge(self, bound: float, below: bool) -> float:
        """A bound that parts the values alike as they are stored and as they are widened.

        It lies just `below` the least value that reaches `bound`, or else just above the greatest
        that does not pass it.
        """
        held, sign = self.stored(np.array([bound])), 1 if below else -1
        if sign * (self.widened(held)[0] - bound) < 0:
            held += sign * self.spacing(held)
        stored, decimal = float(held[0]), float(self.widened(held)[0])
        if sign * (stored - decimal) >= 0:
            return decimal
        digits = Context(
            int(self.bits * math.log10(2)) + 2, ROUND_FLOOR if below else ROUND_CEILING
        )
        return float(digits.create_decimal(stored))


FLOATS = {2: Precision(11), 4: Precision(24)}
"""The IEEE formats narrower than 64 bits, by their bytes."""


def _rounded(values: Floats, digits: int) -> Floats:
    """To so many significant digits."""
    places = digits - 1 - np.floor(np.log10(np.abs(values)))
    up, down = (10.0 ** np.clip(each, 0, _EXACT_POWERS) for each in (places, -places))
    rounded = np.rint(values * up / down) / up * down
    extreme = np.abs(places) > _EXACT_POWERS
    rounded[extreme] = [float(f"{value:.{digits - 1}e}") for value in values[extreme].tolist()]
    return rounded
