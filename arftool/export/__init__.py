"""Rules as filters in other languages."""

from arftool.export.filters import rule_filter

__all__ = ["rule_filter"]
