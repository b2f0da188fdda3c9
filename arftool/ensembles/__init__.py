"""Forests and boosting, on the same grower as single trees."""
