"""Runs on real worker processes."""

import pytest

from ml.protocols.table import PROTOCOLS
from server.evaluations import runs
from server.evaluations.planning import Order
from server.jobs.models import Worker
from tests.processes import eventually, has_ended
from tests.server.registry.workshop import Workshop
from tests.workers import toy_settings
from workers.runner import run_here


@pytest.fixture
def unbroken(bench, monkeypatch):
    """A finished run, done in one go in this process."""
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", toy_settings.__name__)
    monkeypatch.setitem(PROTOCOLS, "toy", toy_settings.STEERED)
    monkeypatch.setattr("ml.reports.edition.render", lambda chart, say, form="svg": b"<svg/>")
    shop = Workshop()
    # Too few labels for the loop to start a retrain.
    shop.labeled(8, ["color"])
    run = runs.start(shop.study, Order("toy", seed=7), None)
    run_here(runs.job_of(run).pk)
    (bench.folder / "folds").unlink()
    return run


def begun(bench):
    """The number and the process of each fold, in the order in which they began."""
    lines = (bench.folder / "folds").read_text().splitlines()
    return [tuple(map(int, line.split())) for line in lines]


def numbers(run):
    """Each photo's confidence is among them, and depends on its unit's seed."""
    predictions = dict(run.predictions.values_list("photo", "rows"))
    assert len(predictions) == 8
    return run.reports.get(language="en").summary["arms"], predictions


def test_a_run_killed_halfway_goes_on_from_there_and_gives_the_same_numbers(
    bench, short_lease, unbroken
):
    (bench.folder / "pause-1").touch()
    worker = bench.worker()
    run = runs.repeat(unbroken, None)
    training = bench.paused()
    worker.kill()
    eventually(lambda: has_ended(training))
    bench.worker()

    job = bench.ended(runs.job_of(run))
    assert (job.state, job.attempt) == ("done", 2)
    assert sorted(number for number, _ in begun(bench)) == [0, 1, 1, 2]
    assert numbers(run) == numbers(unbroken)
    stored = bench.folder / "files" / run.folder
    eventually(lambda: [path.suffix for path in stored.iterdir()] == [".zip", ".zip"])


def test_two_workers_share_a_run_with_one_process_each(bench, unbroken):
    (bench.folder / "pause-0").touch()
    bench.worker(), bench.worker()
    eventually(lambda: Worker.objects.alive().count() == 2)
    run = runs.repeat(unbroken, None)
    first = bench.paused().pid
    eventually(lambda: run.units.filter(name="fold/2").exclude(finished_at=None).exists())
    bench.go()

    assert bench.ended(runs.job_of(run)).state == "done"
    process_of = dict(begun(bench))
    assert (len(begun(bench)), process_of[0]) == (3, first)
    assert process_of[1] == process_of[2] != first
    assert numbers(run) == numbers(unbroken)
