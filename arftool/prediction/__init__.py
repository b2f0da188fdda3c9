"""Applying a fitted model to rows."""
