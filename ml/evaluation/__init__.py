"""How good predictions are, with intervals resampled by patient."""
