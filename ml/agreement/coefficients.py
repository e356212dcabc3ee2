"""Agreement on a choice among any number of readers, who need not all read every item.

Percent agreement, Fleiss' kappa and AC1 take Gwet's forms for missing readings: an item with one
reading says nothing about agreement, but counts toward how common each option is.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ml.agreement.bootstrap import Bootstrap, Figure, Floats, ratio
from ml.agreement.ratings import Ratings
from ml.messages import Message


@dataclass(frozen=True, slots=True)
class OptionAgreement:
    """One option against all the others together."""

    option: str
    share: Figure
    specific_agreement: Figure
    """When one reader chooses this option, how often another does."""
    fleiss_kappa: Figure
    gwet_ac1: Figure


@dataclass(frozen=True, slots=True)
class ChoiceAgreement:
    items: int
    """How many items have two readers or more."""
    readings: int
    """How many readings those items have."""
    percent_agreement: Figure
    fleiss_kappa: Figure
    gwet_ac1: Figure
    krippendorff_alpha: Figure
    ordinal_alpha: Figure | None
    """Only for ordered options."""
    options: tuple[OptionAgreement, ...]


def choice_agreement(ratings: Ratings) -> ChoiceAgreement:
    counts = ratings.without_repeats().counts()
    read = counts.any(axis=1)
    counts = counts[read]
    readers = counts.sum(axis=1, keepdims=True)
    compared = readers > 1
    bootstrap = Bootstrap(ratings.patient[read]).informed_by(compared[:, 0])

    # All of these are (samples, options).
    partners = np.maximum(readers - 1, 1)
    matches = counts * (counts - 1) / partners
    items = bootstrap.sum(compared)
    shares = ratio(bootstrap.sum(counts / readers), bootstrap.sum(readers > 0))
    both = ratio(bootstrap.sum(matches / readers), items)
    chosen = ratio(bootstrap.sum(counts * compared / readers), items)
    pairable = bootstrap.sum(counts * compared)

    observed, picked = both.sum(axis=1), (counts > 0) & compared
    return ChoiceAgreement(
        items=int(compared.sum()),
        readings=int(readers[compared].sum()),
        percent_agreement=bootstrap.coefficient(observed),
        fleiss_kappa=_fleiss_kappa(bootstrap, observed, shares),
        gwet_ac1=_gwet_ac1(bootstrap, observed, shares),
        krippendorff_alpha=_nominal_alpha(bootstrap, bootstrap.sum(matches), pairable),
        ordinal_alpha=(
            _ordinal_alpha(bootstrap, counts, partners, pairable) if ratings.ordered else None
        ),
        options=tuple(
            _option(
                bootstrap,
                option,
                shares[:, index],
                chosen[:, index],
                both[:, index],
                picked[:, index],
            )
            for index, option in enumerate(ratings.options)
        ),
    )


def _fleiss_kappa(bootstrap: Bootstrap, observed: Floats, shares: Floats) -> Figure:
    return bootstrap.coefficient(observed, (shares**2).sum(axis=1))


def _gwet_ac1(bootstrap: Bootstrap, observed: Floats, shares: Floats) -> Figure:
    others = shares.shape[1] - 1
    chance = (shares * (1 - shares)).sum(axis=1) / others if others > 0 else 1.0
    return bootstrap.coefficient(observed, chance)


def _nominal_alpha(bootstrap: Bootstrap, matches: Floats, pairable: Floats) -> Figure:
    total = pairable.sum(axis=1)
    chance = ratio((pairable * (pairable - 1)).sum(axis=1), total * (total - 1))
    return bootstrap.coefficient(ratio(matches.sum(axis=1), total), chance)


def _ordinal_alpha(
    bootstrap: Bootstrap, counts: Floats, partners: Floats, pairable: Floats
) -> Figure:
    """Krippendorff's ordinal distance is the squared difference between two options' midranks."""
    total = pairable.sum(axis=1)
    ranks = ratio(pairable.cumsum(axis=1) - pairable / 2, total[:, None])
    seen, expected = np.zeros((2, len(total)))
    for option in range(counts.shape[1]):
        distances = (ranks - ranks[:, [option]]) ** 2
        seen += (distances * bootstrap.sum(counts * counts[:, [option]] / partners)).sum(axis=1)
        expected += (distances * pairable).sum(axis=1) * pairable[:, option]
    return bootstrap.coefficient(1 - ratio(seen, total), 1 - ratio(expected, total * (total - 1)))


def _option(
    bootstrap: Bootstrap,
    option: str,
    share: Floats,
    chosen: Floats,
    both: Floats,
    picked: NDArray[np.bool_],
) -> OptionAgreement:
    """Of two readers of an item, the first picks the option with chance `chosen`; `both` do.

    `picked` marks the compared items on which anybody did.
    """
    if bootstrap.n >= 2 and not chosen[0]:
        unused = Figure(None, Message("Nobody chose this option where readers can be compared."))
        return OptionAgreement(option, bootstrap.coefficient(share), unused, unused, unused)
    observed = 1 - 2 * (chosen - both)
    shares = np.column_stack([share, 1 - share])
    narrowed = bootstrap.informed_by(picked)
    specific = narrowed.coefficient(ratio(both, chosen))
    if narrowed.n < 2 <= bootstrap.n:
        specific = Figure(None, Message("This option was chosen for only one patient."))
    return OptionAgreement(
        option,
        bootstrap.coefficient(share),
        specific,
        _fleiss_kappa(bootstrap, observed, shares),
        _gwet_ac1(bootstrap, observed, shares),
    )
