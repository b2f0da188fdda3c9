"""Bringing the content of an older model file up to today's format."""

from collections.abc import Callable
from typing import Any

Content = dict[str, Any]


def _give_subsets_their_figures(content: Content) -> None:
    """In format 1, a subset's p-values were its split's, and only the bootstrap corrected means."""
    recurrences = (content.get("stability") or {}).get("subsets", ())
    corrected = {each["number"]: each.get("corrected_mean") for each in recurrences}
    subsets = content.get("subsets", ())
    leading = [subset["rank"] for subset in subsets if not subset.get("local")][:5]
    for subset in subsets:
        subset["p_split"], subset["own_test"] = subset["p_adjusted"], False
        subset["corrected_mean"] = corrected.get(subset["rank"])
        subset["headline"] = subset["rank"] in leading


MIGRATIONS: dict[int, Callable[[Content], None]] = {1: _give_subsets_their_figures}
"""For each past format, what changes its JSON content, in place, into the next one's."""
VERSION = len(MIGRATIONS) + 1


def migrate(content: Content, version: int) -> None:
    """Apply every migration from `version` on."""
    for past in range(version, VERSION):
        MIGRATIONS[past](content)
