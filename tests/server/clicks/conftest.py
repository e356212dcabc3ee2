import numpy as np
import pytest
from django.utils import timezone

from server.clicks import answering
from server.jobs.models import Job, Worker
from workers.handlers import embed
from workers.runner import run_here


class ToyNetwork:
    """Notes what it embeds, and finds the top half of any photo."""

    def __init__(self):
        self.seen = []
        self.meanwhile = lambda: None

    def embed(self, pixels):
        self.seen.append(pixels)
        self.meanwhile()
        return b"features"

    def candidates(self, embedding, marks, hint):
        logits = np.full((1, 256, 256), -9, np.float32)
        logits[:, :128] = 9
        return logits, np.ones(1, np.float32)


@pytest.fixture
def network(monkeypatch):
    toy = ToyNetwork()
    monkeypatch.setattr(embed, "_sam", lambda device: toy)
    monkeypatch.setattr(embed, "export_decoder", lambda: b"decoder")
    monkeypatch.setattr(answering, "_decoder", lambda: toy)
    return toy


@pytest.fixture
def work(db):
    """A worker is up. Calling this has it run the oldest job."""
    Worker.objects.create(name="quick", queue="quick", device="cpu", seen_at=timezone.now())
    return lambda: run_here(Job.objects.filter(state="queued").earliest("pk").pk)


@pytest.fixture
def ann(clinic, lead):
    """An annotator, of whom the study asks only the mask."""
    lead.set("fissures", answered_by="physician")
    return clinic.person("ann", "annotator")
