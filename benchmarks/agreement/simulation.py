"""Simulated readers with known error rates: is kappa unbiased, and do the intervals cover it?

    python -m benchmarks.agreement.simulation [--studies 1000]

The readers follow the real `decide`, and the true values are worked out from their error rates.
"""

import argparse
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from ml.agreement.coefficients import choice_agreement
from ml.agreement.consensus import Rule, decide
from ml.agreement.pairs import between_readers
from ml.agreement.ratings import Ratings
from ml.answers import Choice

OPTIONS = ("pale", "red", "purple")
PREVALENCE = np.array([0.55, 0.30, 0.15])


@dataclass(frozen=True)
class Design:
    patients: int
    photos_each: int = 1
    rule: Rule = Rule(2, 3)  # noqa: RUF009
    accuracies: tuple[float, ...] = (0.92, 0.88, 0.85, 0.80, 0.75)

    @property
    def error_rates(self) -> NDArray[np.float64]:
        """(reader, true option, given option). Mistakes fall evenly on the other options."""
        right = np.array(self.accuracies)[:, None, None]
        return np.where(np.eye(len(OPTIONS)), right, (1 - right) / (len(OPTIONS) - 1))

    def truth(self) -> dict[str, float]:
        rates = self.error_rates
        joint = {
            (a, b): rates[a].T @ np.diag(PREVALENCE) @ rates[b]
            for a, b in permutations(range(len(rates)), 2)
        }
        pooled = np.mean(list(joint.values()), axis=0)
        observed, shares = np.trace(pooled), pooled.sum(axis=0)

        def beyond(observed: float, chance: float) -> float:
            return float((observed - chance) / (1 - chance))

        pair = joint[0, 1]
        return {
            "percent_agreement": float(observed),
            "fleiss_kappa": beyond(observed, shares @ shares),
            "krippendorff_alpha": beyond(observed, shares @ shares),
            "gwet_ac1": beyond(observed, shares @ (1 - shares) / (len(OPTIONS) - 1)),
            "cohen_kappa": beyond(np.trace(pair), pair.sum(axis=0) @ pair.sum(axis=1)),
        }


@dataclass(frozen=True)
class Study:
    everything: Ratings
    """Every reader reads every photo."""
    collected: Ratings
    """Readers are asked until the outcome is certain."""
    unconditional: Ratings
    """Of those, the readings that were asked for whatever the answers: the dashboard's."""


@cache
def _asked(rule: Rule, answers: tuple[int, ...]) -> int:
    given = [Choice(OPTIONS[answer]) for answer in answers]
    return next(count for count in range(rule.seats + 1) if not decide(rule, given[:count]).wanted)


def simulate(design: Design, random: np.random.Generator) -> Study:
    """A patient's photos look alike: four times in five, a reader answers as on the first one."""
    readers, photos = len(design.accuracies), design.patients * design.photos_each
    patient = np.arange(photos) // design.photos_each
    true = random.choice(len(OPTIONS), design.patients, p=PREVALENCE)[patient]
    luck = random.random((photos, readers))
    luck = np.where(random.random(luck.shape) < 0.8, luck[patient * design.photos_each], luck)
    answers = (luck.T[..., None] > design.error_rates.cumsum(axis=2)[:, true]).sum(axis=2).T

    order = random.permuted(np.tile(np.arange(readers), (photos, 1)), axis=1)
    answers = np.take_along_axis(answers, order, axis=1)
    everything = Ratings(
        items=tuple(map(str, range(photos))),
        readers=tuple(map(str, range(readers))),
        options=OPTIONS,
        item=np.repeat(np.arange(photos), readers),
        reader=order.ravel(),
        option=answers.ravel(),
        patient=patient,
    )
    seat = np.tile(np.arange(readers), photos)
    asked = np.repeat([_asked(design.rule, tuple(row)) for row in answers.tolist()], readers)
    return Study(
        everything,
        everything.where(seat < asked),
        everything.where(seat < np.minimum(asked, design.rule.unconditional)),
    )


def mean_kappas(design: Design, studies: int, seed: int = 0) -> dict[str, float]:
    random = np.random.default_rng(seed)
    kappas: dict[str, list[float]] = {"everything": [], "unconditional": [], "collected": []}
    for _ in range(studies):
        study = simulate(design, random)
        for name, values in kappas.items():
            if estimate := choice_agreement(getattr(study, name)).fleiss_kappa.estimate:
                values.append(estimate.value)
    return {name: float(np.mean(values)) for name, values in kappas.items()}


def coverage(
    design: Design, studies: int, seed: int = 0, *, by_patient: bool = True
) -> dict[str, float]:
    """The share of studies whose interval holds the truth. A missing interval is a miss."""
    random, truth = np.random.default_rng(seed), design.truth()
    hits = dict.fromkeys(truth, 0)
    for _ in range(studies):
        study = simulate(design, random)
        ratings, pair = study.unconditional, study.everything.where(study.everything.reader < 2)
        if not by_patient:
            ratings, pair = (replace(r, patient=np.arange(len(r.items))) for r in (ratings, pair))
        overall, two = choice_agreement(ratings), between_readers(pair)["0", "1"]
        for name, value in truth.items():
            estimate = getattr(two if name == "cohen_kappa" else overall, name).estimate
            hits[name] += estimate is not None and estimate.low <= value <= estimate.high
    return {name: count / studies for name, count in hits.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies

    def show(title: str, figures: dict[str, float]) -> None:
        print(f"{title:44}", *(f"{name} {value:.3f}" for name, value in figures.items()), sep="  ")

    print("Mean Fleiss' kappa, 300 patients")
    for rule in Rule(2, 3), Rule(3, 3), Rule(3, 5):
        design = Design(300, rule=rule)
        truth = {"truth": design.truth()["fleiss_kappa"]}
        show(f"{rule.needed} of {rule.seats}", truth | mean_kappas(design, studies // 4))
    print("Coverage of the 95% intervals, 2 of 3")
    for design in Design(30), Design(100), Design(100, 4), Design(2000):
        show(f"{design.patients} patients x {design.photos_each}", coverage(design, studies))
    show(
        "100 patients x 4, resampled by photo", coverage(Design(100, 4), studies, by_patient=False)
    )
    show("30 patients, readers 97% right", coverage(Design(30, accuracies=(0.97,) * 5), studies))
    show("100 patients, readers 60% right", coverage(Design(100, accuracies=(0.6,) * 5), studies))


if __name__ == "__main__":
    main()
