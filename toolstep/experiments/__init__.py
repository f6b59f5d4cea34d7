"""Several runs at once: comparisons, the 400 matrix and evaluations."""
