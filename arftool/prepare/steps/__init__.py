"""Making one table from the study's files: joins, then new columns, then a choice of rows."""
