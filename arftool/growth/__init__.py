"""Growing and pruning trees, forests and boosted ensembles. Numpy only."""
