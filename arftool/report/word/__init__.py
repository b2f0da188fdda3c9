"""A report as a Word document, with real headings, captions and tables."""

from arftool.report.word.document import compose

__all__ = ["compose"]
