"""The PDF report and its figures."""
