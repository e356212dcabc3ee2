"""A clinic whose photos the toy recipes can learn, with a researcher and a worker's hands."""

import itertools

import numpy as np

from ml import answers
from ml.answers import Box, Boxes, Choice
from server.jobs.models import Job, State
from server.labeling.imported import import_final
from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose
from server.registry.models import Model
from tests.server.clinic import HEIGHT, WIDTH, Clinic, rectangle
from tests.server.registry.toys import COLORS
from workers.runner import run_here

RECTANGLE = (10, 8, 20, 16)
_seeds = itertools.count()


def picture(color="red", where=RECTANGLE):
    pixels = np.random.default_rng(next(_seeds)).integers(0, 40, (HEIGHT, WIDTH, 3), np.uint8)
    x, y, width, height = where
    pixels[y : y + height, x : x + width] = COLORS[color]
    return pixels


class Workshop(Clinic):
    def __init__(self, **options):
        super().__init__(**options)
        self.lead = self.person("lead", "lead", "adjudicator", "coordinator", "researcher")

    def unlabeled(self, color="red", **options):
        return self.photo(pixels=picture(color), **options)

    def labeled(self, count=1, questions=("tongue",), **options):
        """Photos that are red and pale in turn, with their true labels as final."""
        photos = []
        for color in itertools.islice(itertools.cycle(["red", "pale"]), count):
            photos.append(self.unlabeled(color, **options))
            true = {
                "tongue": answers.from_json(rectangle(*RECTANGLE)),
                "fissures": Boxes((Box(*RECTANGLE),)),
                "color": Choice(color),
            }
            for question in questions:
                self.label(photos[-1], question, true[question])
        return photos

    def stock(self, *questions, train=4, validation=5, test=5):
        """Enough labels to judge and to score a model. Gives the photos by split."""
        counts = {"train": train, "validation": validation, "test": test}
        return {s: self.labeled(n, questions or ["tongue"], split=s) for s, n in counts.items()}

    def label(self, photo, question, answer):
        import_final(self.case(photo, question).pk, answer, None)

    def withdraw(self, photo):
        record_consent(photo.patient, Statement([Purpose.TRAIN], "letter", given=False), None)

    def work(self, kind=None):
        """Run the queued jobs, and those that they queue. Gives them as they ended."""
        queued = Job.objects.filter(state=State.QUEUED, **({"kind": kind} if kind else {}))
        done = []
        while job := queued.order_by("pk").first():
            run_here(job.pk)
            done.append(Job.objects.get(pk=job.pk))
        return done

    def train(self, target="tongue", **order):
        job = self.lead.post("models", {"target": target, **order}, status=202)
        run_here(job["id"])
        job = self.lead.get(f"jobs/{job['id']}")
        assert job["state"] == "done", job["error"]
        return Model.objects.get(pk=job["result"]["model"])

    def live(self, target="tongue"):
        return self.study.models.filter(target=target, live=True).first()

    def proposal(self, photo, question="tongue"):
        return self.case(photo, question).proposal
