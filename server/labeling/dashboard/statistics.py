"""The statistics by name, in the one shape that routes, commands and tables all show."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from ml.agreement.bootstrap import Figure
from ml.agreement.coefficients import ChoiceAgreement, OptionAgreement
from ml.agreement.drawings import DrawingAgreement
from ml.agreement.pairs import PairAgreement
from ml.messages import Message


class Statistic(StrEnum):
    """Each value is the name of a field of the results in `ml.agreement`."""

    SHARE = "share"
    PERCENT_AGREEMENT = "percent_agreement"
    SPECIFIC_AGREEMENT = "specific_agreement"
    COHEN_KAPPA = "cohen_kappa"
    LINEAR_KAPPA = "linear_kappa"
    QUADRATIC_KAPPA = "quadratic_kappa"
    FLEISS_KAPPA = "fleiss_kappa"
    GWET_AC1 = "gwet_ac1"
    KRIPPENDORFF_ALPHA = "krippendorff_alpha"
    ORDINAL_ALPHA = "ordinal_alpha"
    DICE = "dice"
    IOU = "iou"
    DRAWN_DICE = "drawn_dice"
    DRAWN_IOU = "drawn_iou"


TITLES = {
    Statistic.SHARE: Message("Share of readings"),
    Statistic.PERCENT_AGREEMENT: Message("Percent agreement"),
    Statistic.SPECIFIC_AGREEMENT: Message("Specific agreement"),
    Statistic.COHEN_KAPPA: Message("Cohen's kappa"),
    Statistic.LINEAR_KAPPA: Message("Weighted kappa (linear)"),
    Statistic.QUADRATIC_KAPPA: Message("Weighted kappa (quadratic)"),
    Statistic.FLEISS_KAPPA: Message("Fleiss' kappa"),
    Statistic.GWET_AC1: Message("Gwet's AC1"),
    Statistic.KRIPPENDORFF_ALPHA: Message("Krippendorff's alpha"),
    Statistic.ORDINAL_ALPHA: Message("Krippendorff's alpha (ordinal)"),
    Statistic.DICE: Message("Dice"),
    Statistic.IOU: Message("IoU"),
    Statistic.DRAWN_DICE: Message("Dice where something was drawn"),
    Statistic.DRAWN_IOU: Message("IoU where something was drawn"),
}

Figures = dict[Statistic, Figure]


def figures_of(
    result: ChoiceAgreement | OptionAgreement | PairAgreement | DrawingAgreement,
) -> Figures:
    """Those statistics that apply to the result."""
    return {name: figure for name in Statistic if (figure := getattr(result, name, None))}


def flattened(figure: Figure) -> dict[str, float | Message | None]:
    """Value, interval and sample size, all None where there is a reason in their place."""
    numbers = {name: getattr(figure.estimate, name, None) for name in ("value", "low", "high", "n")}
    return {**numbers, "reason": figure.reason}


@dataclass(frozen=True, slots=True)
class Measured:
    items: int
    figures: Figures

    @classmethod
    def of(cls, result: ChoiceAgreement | PairAgreement | DrawingAgreement) -> Self:
        return cls(result.items, figures_of(result))
