"""Text cells as people type them: headers, totals, numbers, dates and the types of columns."""
