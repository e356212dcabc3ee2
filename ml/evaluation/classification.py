"""Whether a model is as sure of its choices as it is right."""

import numpy as np

from ml.agreement.bootstrap import Floats, ratio
from ml.evaluation.metrics import Samples

CALIBRATION_BINS = 10


def calibration_error(right: Floats, confidence: Floats, samples: Samples) -> Floats:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    gaps = samples.sum(np.eye(CALIBRATION_BINS)[bins] * (right - confidence)[:, None])
    return ratio(np.abs(gaps).sum(axis=1), samples.sum(np.ones(len(right))))
