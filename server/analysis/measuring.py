"""Measuring a study's photos, within the best masks that there are. Nothing is stored.

Callers see to blinding, and to the consent that their purpose needs.
"""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Generic, TypeVar

from ml import answers
from ml.answers import Kind, Mask
from ml.dataset.manifest import Split
from ml.dataset.samples import Prediction
from ml.features.coating import separate
from ml.features.lips import find_lips
from ml.features.specimen import Scene, Specimen
from ml.features.survey import LIP_COLUMNS, TONGUE_COLUMNS, Lips, Tongue
from ml.messages import Message, Refusal, titled
from ml.recipes.model import Model as Predictor
from server.devices.corrections import corrections_of
from server.labeling.models import Case, Status
from server.patients.models import Purpose
from server.photos.models import Photo
from server.registry.files import loaded
from server.registry.live import live_model
from server.registry.models import Model
from server.registry.proposing import or_fault, sample_of
from server.studies.models import Question, Segmenter, Study

Organ = TypeVar("Organ", Tongue, Lips)


class Origin(StrEnum):
    """Where a mask comes from."""

    LABEL = "label"
    MODEL = "model"
    SEGMENTER = "segmenter"


@dataclass(frozen=True, slots=True)
class Found(Generic[Organ]):
    """`origins` is by the word for each mask that was used: tongue, coating or lips."""

    organ: Organ
    origins: Mapping[str, Origin]


@dataclass(frozen=True, slots=True)
class Measured:
    """`tongue` and `lips` are None where the study has no mask for them, or there is a fault."""

    scene: Scene
    tongue: Found[Tongue] | None
    lips: Found[Lips] | None
    faults: list[Message]

    @property
    def specimens(self) -> list[Specimen]:
        return [found.organ.specimen for found in (self.tongue, self.lips) if found]

    @property
    def origins(self) -> dict[str, Origin]:
        return {
            k: v for found in (self.tongue, self.lips) if found for k, v in found.origins.items()
        }

    def columns(self) -> dict[str, float | None]:
        organs = [found.organ for found in (self.tongue, self.lips) if found]
        return {name: value for organ in organs for name, value in organ.columns().items()}


class Measurer(ExitStack):
    """Holds each live model that it has needed, until it is closed."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self._corrections = corrections_of(study)
        self._models: dict[str, tuple[Model, Predictor] | None] = {}
        masks = list(study.questions.filter(kind=Kind.MASK, retired=False))
        self.lips = next((mask for mask in masks if _shows(mask, Segmenter.LIPS)), None)
        self.coating = next((mask for mask in masks if _shows(mask, Segmenter.COATING)), None)
        others = [m for m in masks if m.within_id is None and m not in (self.lips, self.coating)]
        self.tongue = (self.coating and self.coating.within) or next(iter(others), None)

    @property
    def columns(self) -> list[str]:
        return [*(TONGUE_COLUMNS if self.tongue else ()), *(LIP_COLUMNS if self.lips else ())]

    @property
    def mask_names(self) -> list[str]:
        return [*(("tongue", "coating") if self.tongue else ()), *(("lips",) if self.lips else ())]

    def measure(self, photo: Photo) -> Measured:
        scene = Scene.of(sample_of(photo, None, self._corrections))
        tongue = or_fault(partial(self._tongue, photo, scene, self.tongue)) if self.tongue else None
        lips = or_fault(partial(self._lips, photo, scene, self.lips)) if self.lips else None
        return Measured(
            scene,
            tongue if isinstance(tongue, Found) else None,
            lips if isinstance(lips, Found) else None,
            [outcome for outcome in (tongue, lips) if isinstance(outcome, Message)],
        )

    def predict(
        self, photo: Photo, key: str, within: Mask | None = None
    ) -> tuple[Model, Prediction] | None:
        """The live model's answer, if there is one and the patient consents to training."""
        if not self.study.photos.consented_to(Purpose.TRAIN).filter(pk=photo.pk).exists():
            return None
        if key not in self._models:
            live = live_model(self.study, key)
            self._models[key] = (live, self.enter_context(loaded(live))) if live else None
        if (held := self._models[key]) is None:
            return None
        model, predictor = held
        if within is None and (bound := model.card.target.within):
            within = _final_mask(photo.cases.select_related("label").get(question__key=bound))
        return model, next(predictor.predict([sample_of(photo, within, self._corrections)]))

    def _tongue(self, photo: Photo, scene: Scene, question: Question) -> Found[Tongue]:
        mask, origin = self._mask(photo, question)
        if mask is None:
            raise Refusal(
                'Nothing is measured within "{key}": the photo has no final mask, and no live '
                "model may give one. Draw the mask first.",
                key=titled(question.key),
            )
        specimen = Specimen.cut(scene, mask.to_array())
        coating, coated_by = self._mask(photo, self.coating, mask)
        tongue = Tongue(specimen, separate(specimen, coating))
        return Found(tongue, {"tongue": origin, "coating": coated_by})

    def _lips(self, photo: Photo, scene: Scene, question: Question) -> Found[Lips]:
        mask, origin = self._mask(photo, question)
        inside = mask.to_array() if mask else find_lips(scene.pixels)
        return Found(Lips.of(Specimen.cut(scene, inside)), {"lips": origin})

    def _mask(
        self, photo: Photo, question: Question | None, within: Mask | None = None
    ) -> tuple[Mask | None, Origin]:
        """The final mask, else the live model's, else none, which leaves it to a segmenter."""
        if question is None:
            return None, Origin.SEGMENTER
        case = photo.cases.select_related("label").get(question=question)
        if case.status in (Status.NOT_ASSESSABLE, Status.EXCLUDED):
            raise Refusal(
                'Nothing is measured, because "{key}" is excluded or cannot be assessed.',
                key=titled(question.key),
            )
        if mask := _final_mask(case):
            return mask, Origin.LABEL
        if photo.patient.split == Split.TEST and case.status in (Status.DISPUTED, Status.IN_REVIEW):
            # Whoever rules on the mask would be swayed by the model that it is to score.
            return None, Origin.SEGMENTER
        match self.predict(photo, question.key, within):
            case (_, Prediction(answer=Mask() as proposed)):
                return proposed, Origin.MODEL
        return None, Origin.SEGMENTER


def _shows(question: Question, part: Segmenter) -> bool:
    """A question without a segmenter is known by its key, as in `lip_mask` or `coating_mask`."""
    words = re.split(r"[_-]", question.key.casefold())
    return question.segmenter == part or bool({part.value, part.removesuffix("s")} & set(words))


def _final_mask(case: Case) -> Mask | None:
    answer = answers.from_json(case.label.answer) if case.label else None
    return answer if isinstance(answer, Mask) else None
