"""A numeric response, summed up by its mean."""

import numpy as np

from arftool.arrays import Floats
from arftool.errors import ArfError, UsageError
from arftool.inference.effects import DIFFERENCE
from arftool.inference.intervals import Interval, student
from arftool.model.schema import Variable
from arftool.options.settings import CLASS_CRITERIA, Settings
from arftool.outcomes.base import Outcome

LARGEST = 1e100


class Mean(Outcome, frozen=True):
    def check(self, settings: Settings, name: str) -> None:
        if settings.criterion in CLASS_CRITERIA:
            raise UsageError(
                f"--criterion {settings.criterion} is for classes, and {name} is numeric. Use "
                f"variance, or add {name} to --factors."
            )
        if settings.method == "BOOST":
            raise UsageError(
                f"arf boost needs a categorical response, and {name} is numeric. Use arf forest."
            )
        if not 1 / LARGEST <= (size := max(self.values.max(), -self.values.min())) <= LARGEST:
            raise ArfError(
                f"{name} reaches {size:.0e}, and its squares would be out of range. Rescale it so "
                f"that its largest value is from {1 / LARGEST:.0e} to {LARGEST:.0e}."
            )

    def interval(self) -> Interval:
        if not self.has_interval:
            return None, None
        if self.design is None:
            return student(self.values)
        effect = DIFFERENCE.effect(self.designed[0])
        assert effect
        return effect.low, effect.high

    def columns(
        self, averages: Floats, response: Variable, by_tree: bool, shares: bool
    ) -> dict[str, np.ndarray]:
        if shares:
            raise UsageError(f"--shares is for classes, and {response.name} is numeric.")
        return super().columns(averages, response, by_tree, shares)
