"""Processor time for the largest inputs: 12-megapixel masks, and 100,000 photos.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.agreement.speed
"""

import time
from collections.abc import Callable

import numpy as np

from benchmarks.agreement.simulation import Design, simulate
from ml.agreement.coefficients import choice_agreement
from ml.agreement.consensus import Rule, decide
from ml.agreement.overlap import dice
from ml.agreement.pairs import between_readers
from ml.agreement.votes import dawid_skene
from ml.answers import Mask


def main() -> None:
    y, x = np.ogrid[:3000, :4000]
    masks = [
        Mask.from_array((x - 2000 - 5 * i) ** 2 + (y - 1500 + 3 * i) ** 2 < 900**2)
        for i in range(15)
    ]
    study = simulate(Design(100_000), np.random.default_rng(0))
    work: dict[str, Callable[[], object]] = {
        "Dice of two masks": lambda: dice(masks[0], masks[1]),
        "decide and fuse 2 masks": lambda: decide(Rule(2, 3), masks[:2]),
        "decide and fuse 4 masks": lambda: decide(Rule(4, 4), masks[:4]),
        "decide and fuse 15 masks": lambda: decide(Rule(8, 15), masks),
        "coefficients, overall and per option": lambda: choice_agreement(study.unconditional),
        "all pairs of 5 readers": lambda: between_readers(study.unconditional),
        "Dawid-Skene": lambda: dawid_skene(study.collected),
    }
    for name, run in work.items():
        run()
        start = time.process_time()
        run()
        print(f"{name:40}{1000 * (time.process_time() - start):8.1f} ms")


if __name__ == "__main__":
    main()
