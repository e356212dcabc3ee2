"""Who in an export no dataset of the study would hold. They leave too, with a mark."""

from collections import Counter
from collections.abc import Collection, Iterator, Set
from enum import StrEnum

from ml.dataset.provenance import LeftOut
from ml.messages import Message
from server.datasets.eligibility import criteria_of, is_eligible
from server.datasets.provenance import NO_CONSENT, NOT_ELIGIBLE
from server.patients.models import Purpose
from server.studies.models import Study

NOT_FOR_TRAINING = "not_for_training"


class Unfit(StrEnum):
    NO_CONSENT = "no_consent"
    INELIGIBLE = "ineligible"


class Fitness:
    """`owners` has the patient of each photo. Eligibility would tell the attributes of `veiled`."""

    def __init__(self, study: Study, owners: Collection[int], veiled: Set[int]) -> None:
        exported, criteria = set(owners), criteria_of(study)
        eligible = study.patients.filter(is_eligible(criteria)).values_list("pk", flat=True)
        consenting = study.patients.consented_to(Purpose.TRAIN).values_list("pk", flat=True)
        self.unfit = dict.fromkeys(exported - {*veiled, *eligible}, Unfit.INELIGIBLE)
        self.unfit |= dict.fromkeys(exported - {*consenting}, Unfit.NO_CONSENT)
        self._patients = Counter(self.unfit.values())
        self._photos = Counter(map(self.unfit.get, owners))
        self._unknown = len(exported & veiled) if criteria else 0

    def notes(self) -> Iterator[Message]:
        if self.unfit:
            yield Message(
                "Some of these patients are not for training: {refusing} without consent to it, "
                'and {ineligible} not eligible. The column "{column}" marks them. Glossa passes '
                "over them in an exported folder; with another tool, leave them out yourself.",
                refusing=self._patients[Unfit.NO_CONSENT],
                ineligible=self._patients[Unfit.INELIGIBLE],
                column=NOT_FOR_TRAINING,
            )
        if self._unknown:
            yield Message(
                "Patients whose eligibility is not marked, because you may still read them: {n}.",
                n=self._unknown,
            )

    def left_out(self) -> Iterator[LeftOut]:
        """For the patient flow of a protocol that runs on the export."""
        for unfit, reason in (Unfit.NO_CONSENT, NO_CONSENT), (Unfit.INELIGIBLE, NOT_ELIGIBLE):
            if self._patients[unfit]:
                yield LeftOut(reason, self._patients[unfit], self._photos[unfit])
