"""Splits as flat arrays, which route many rows through many nodes at once."""

from dataclasses import dataclass

from arftool.arrays import Ints


@dataclass(frozen=True)
class Splits:
    variable: Ints
