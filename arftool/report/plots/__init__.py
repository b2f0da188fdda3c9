"""Plots of the data and of a model's errors."""
