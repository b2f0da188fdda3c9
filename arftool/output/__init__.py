"""A result as words, tables, terminal text, predictions and filters."""
