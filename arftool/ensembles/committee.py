"""What a forest and a boosted model have in common."""

from dataclasses import dataclass

from arftool.arrays import Floats
from arftool.model.splits import Splits


@dataclass(frozen=True)
class Committee:
    """The fields are those of `Ensemble`. `honest` predicts each row without the trees that saw
    it, and is NaN where all did."""

    splits: Splits
    values: Floats
    votes: Floats
    errors: list[float]
    importance: Floats
    honest: Floats
