"""Running the pretrained network on those photos that the shelf lacks."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property, partial

from ml import answers
from ml.answers import Kind, Mask
from ml.dataset.samples import Description, Sample
from ml.features.description import describe
from ml.messages import Message, Refusal
from ml.nn.runtime import Network
from ml.nn.weights import DINO, identify, weights_file
from ml.progress import Progress
from ml.recipes.color_and_texture import SIDE
from ml.recipes.contract import Budget
from ml.recipes.model import Model as Predictor
from ml.selection import drawings
from server.labeling.models import Case
from server.patients.models import Purpose
from server.photos.pictures import original
from server.registry.files import loaded
from server.registry.live import mask_model
from server.selection.runs import another_job_waits
from server.selection.shelf import StoredShelf
from workers.context import JobContext

SECONDS_A_TURN = 60


class Describer:
    """Gives the features that the learner for a kind of question needs.

    Those for choices are the default recipe's own, so training and proposals find them too.
    A describer that is `polite` stops after its turn, or as soon as another job waits.
    """

    def __init__(self, job: JobContext, kind: Kind, *, polite: bool) -> None:
        self._job, self._by_patch, self._polite = job, kind is not Kind.CHOICE, polite
        self._side = drawings.SIDE if self._by_patch else SIDE[Budget.STANDARD]
        self._turn_ends: float | None = None
        self.weights = identify(DINO, weights_file(DINO))
        self.maker = f"{self.weights} {'patches' if self._by_patch else self._side}"

    def fill(self, shelf: StoredShelf, photo_ids: Sequence[int], progress: Progress) -> bool:
        """False when it stopped short. What it did is kept, so the next job goes on from there."""
        model = mask_model(self._job.study, shelf.region)
        lacking = shelf.lacking(self.maker, photo_ids, can_mask=model is not None)
        with loaded(model, self._job.scratch) if model and lacking else nullcontext() as masker:
            for done, sample in enumerate(self._samples(lacking, shelf.region)):
                step = Message("Photo {number} of {count}", number=done + 1, count=len(lacking))
                progress.advance(done / len(lacking), step)
                if self._must_stop():
                    return False
                self._shelve(shelf, sample, masker)
        return True

    def _shelve(self, shelf: StoredShelf, sample: Sample, masker: Predictor | None) -> None:
        embedder = self._embedder
        try:
            (sample,) = masker.bound([sample]) if masker else [sample]
            shelf.put(sample, self.maker, self._describe(sample, embedder))
        except (Refusal, FileNotFoundError):
            self._job.log(
                Message("Photo {photo} is left out: its file cannot be read.", photo=sample.photo)
            )
            shelf.give_up(int(sample.photo), self.maker)

    def _describe(self, sample: Sample, embedder: Network) -> Description | None:
        if self._by_patch:
            return drawings.describe_patches(sample, embedder)
        return describe(sample, embedder, self._side)

    def _samples(self, photo_ids: Sequence[int], region: str | None) -> Iterator[Sample]:
        """Each with its final mask. Consent is asked again as each photo's turn comes."""
        for photo_id in photo_ids:
            if (
                photo := self._job.study.photos.consented_to(Purpose.TRAIN)
                .filter(pk=photo_id)
                .first()
            ):
                final = Case.objects.filter(photo=photo, question__key=region or "")
                stored = final.values_list("label__answer", flat=True).first()
                mask = answers.from_json(stored) if stored else None
                within = mask if isinstance(mask, Mask) else None
                yield Sample(str(photo_id), partial(original, photo), within=within)

    def _must_stop(self) -> bool:
        overdue = self._turn_ends is not None and time.monotonic() > self._turn_ends
        return self._polite and (overdue or another_job_waits())

    @cached_property
    def _embedder(self) -> Network:
        from ml.nn.embedder import export_embedder

        network = Network(export_embedder(self._side, None)[0])
        self._turn_ends = time.monotonic() + SECONDS_A_TURN
        return network
