"""How good predictions are: folds, metrics and intervals, all by patient."""
