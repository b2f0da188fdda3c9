"""The best split of each node on each variable. Numpy only."""
