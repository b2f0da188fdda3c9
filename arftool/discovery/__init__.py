"""One analysis of one sample: plan, grow, test, refine and list."""
