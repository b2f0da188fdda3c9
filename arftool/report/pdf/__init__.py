"""A report as a PDF."""

from arftool.report.pdf.pages import height_of, typeset

__all__ = ["height_of", "typeset"]
