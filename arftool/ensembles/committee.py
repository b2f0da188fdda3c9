"""What a forest and a boosted model have in common."""

from msgspec import Struct

from arftool.arrays import Floats
from arftool.model.splits import Splits


class Committee(Struct, frozen=True):
    """The fields are those of `Ensemble`. `honest` predicts each row without the trees that saw
    it, and is NaN where all did."""

    splits: Splits
    values: Floats
    votes: Floats
    errors: list[float]
    importance: Floats
    honest: Floats
