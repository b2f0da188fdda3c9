"""Data files and frames, as tables of columns."""
