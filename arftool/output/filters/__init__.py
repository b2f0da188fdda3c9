"""Rules as filters in other languages."""

from arftool.output.filters.rules import needs_of, rule_filter, unread_columns

__all__ = ["needs_of", "rule_filter", "unread_columns"]
