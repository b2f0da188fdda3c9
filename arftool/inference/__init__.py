"""Statistics that know nothing of trees: tails, multiplicity, intervals and regression."""
