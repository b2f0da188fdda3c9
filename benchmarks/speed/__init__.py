"""Timings beside the peers, and on inputs of every shape."""
