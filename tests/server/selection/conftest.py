import cv2
import numpy as np
import pytest

from server.selection.runs import rank_due_queues, start_due_survey
from tests.server.registry.conftest import command, shop
from workers.describing import Describer

__all__ = ["command", "shop"]


@pytest.fixture(autouse=True)
def looks(monkeypatch):
    """Stands a grid of colors in for the pretrained network. Lists the pictures that it met."""
    seen = []

    def embed(picture):
        seen.append(picture)
        patches = cv2.resize(picture, (16, 16), interpolation=cv2.INTER_AREA).reshape(-1, 3) / 255
        return [np.vstack([patches.mean(axis=0), patches]).astype(np.float32)]

    monkeypatch.setattr(Describer, "_embedder", staticmethod(embed))
    monkeypatch.setattr("workers.describing.weights_file", lambda name: None)
    monkeypatch.setattr("workers.describing.identify", lambda name, file: "grid")
    return seen


@pytest.fixture
def idle(shop, settings):
    """Lets the workers find and do all that is due. Gives the kinds of job that ran."""

    def run():
        kinds = []
        while True:
            lease, settings.JOB_LEASE_SECONDS = settings.JOB_LEASE_SECONDS, 0
            rank_due_queues()
            start_due_survey()
            settings.JOB_LEASE_SECONDS = lease
            if not (jobs := shop.work()):
                return kinds
            assert [job.error for job in jobs] == [None] * len(jobs)
            kinds += [job.kind for job in jobs]

    return run
