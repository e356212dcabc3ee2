"""Training on real workers, with toy recipes that are installed as a user's own would be."""

import os
from pathlib import Path

import pytest

from server.jobs.models import Job, Queue, State
from server.registry.models import Model
from tests.processes import eventually
from tests.server.registry.workshop import Workshop

ENTRY_POINTS = """
[glossa.recipes]
mask.threshold = tests.server.registry.toys:Threshold
mask.stalling = tests.server.registry.toys:Stalling
mask.learner = tests.workers.learner:Learner
choice.hoarder = tests.workers.hoarder:Hoarder
"""


@pytest.fixture
def shop(bench, short_lease, monkeypatch):
    package = bench.folder / "site" / "toys-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: toys\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(package.parent)
    paths = [Path(__file__).parents[2], package.parent]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, paths)))
    return Workshop()


def test_a_killed_training_leaves_no_model_until_a_whole_one_is_trained(bench, shop):
    shop.labeled(4)
    job = Job.objects.get(
        pk=shop.lead.post("models", {"target": "tongue", "recipe": "stalling"})["id"]
    )
    bench.worker()
    bench.paused().kill()
    bench.paused()
    assert not Model.objects.exists()
    bench.go()
    assert bench.ended(job).state == State.DONE
    stored = {path.name for path in bench.folder.glob("files/studies/*/models/*")}
    assert stored == {Path(file.stored).name for file in Model.objects.get().files.all()}
    eventually(lambda: not list(bench.folder.glob("scratch/*")))


def test_labels_go_in_and_new_proposals_come_out_with_nobody_asking(bench, shop):
    shop.labeled(4)
    shop.train(recipe="threshold")
    bench.worker(Queue.TRAIN)
    bench.worker(Queue.QUICK)
    shop.labeled(6)
    second = eventually(lambda: Model.objects.filter(version=2, live=True).first())
    assert (second.automatic, second.card.photos) == (True, 10)
    late = shop.unlabeled()
    assert eventually(lambda: shop.proposal(late)).model_id == second.pk
