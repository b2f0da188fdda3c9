"""Rules as filters in other languages."""

from arftool.output.filters.rules import rule_filter, unread_columns

__all__ = ["rule_filter", "unread_columns"]
