"""How much faster two one-thread workers finish a ten-fold protocol than one does.

    python -m benchmarks.fleet.two_workers TONGUEXPERT [--repeats 12] [--photos 250]

It runs lip-color on TonguExpert's body colors, on real workers with a data folder each. It needs
two idle cores. The paper has 50 repeats. With fewer, starting up and the report weigh more.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click

from ml.dataset.tables import read_table
from server.config.bootstrap import start_django
from tests.installs import enter_install

STUDY, TARGET, MASK = "speed", "body_color", "tongue_mask"
SECONDS_BETWEEN_LOOKS = 0.25


@dataclass(frozen=True, slots=True)
class Timing:
    """`whole` runs from the order to the report, and `units` from the first unit to the last."""

    whole: float
    units: float
    numbers: Any


def glossa(*arguments: object) -> None:
    command = [sys.executable, "-m", "server.cli", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def fill_study(source: Path, folder: Path, most: int) -> None:
    rows = [row for row in read_table(source / "labels.csv") if row[TARGET]][:most]
    for kind, suffix in (("photos", "jpg"), ("masks", "png")):
        (folder / kind).mkdir()
        for row in rows:
            shutil.copy(source / kind / f"{row['photo']}.{suffix}", folder / kind)
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("photo", TARGET), *((r["photo"], r[TARGET]) for r in rows)])
    glossa("study", "create", STUDY, "--file", source / "study.toml")
    consent = "--consent", "label,train", "--consent-ref", "public data"
    glossa("import", "photos", STUDY, folder / "photos", *consent)
    glossa("import", "labels", STUDY, folder / "masks", "--question", MASK, "--final")
    glossa("import", "labels", STUDY, folder / "labels.csv", "--final")


def keep_other_jobs_away() -> None:
    """Idle workers would retrain, and look for doubtful labels unless that was just canceled."""
    from ml.messages import Message
    from server.jobs.models import Queue
    from server.jobs.queueing import cancel, enqueue
    from server.registry.loop import set_automatic
    from server.selection.runs import DOUBT
    from server.studies.studies import find_study

    study = find_study(STUDY)
    for question in study.questions.all():
        set_automatic(question, False, None)
    cancel(enqueue(study, DOUBT, {}, queue=Queue.TRAIN, title=Message("Canceled")))


def time_a_run(folder: Path, workers: int) -> Timing:
    from django.db.models import Max, Min

    from ml.messages import Message
    from ml.recipes.contract import Budget
    from server.evaluations import runs
    from server.evaluations.planning import Order
    from server.jobs.models import UNFINISHED, Queue, Worker
    from server.jobs.processes import Child
    from server.studies.studies import find_study

    keep_other_jobs_away()
    with ExitStack() as stack:
        for number in range(workers):
            with patch.dict(os.environ, GLOSSA_DATA=str(folder / f"worker-{number}")):
                child = stack.enter_context(Child("workers", Queue.TRAIN, "cpu"))
            while Worker.objects.alive().count() <= number:
                if child.exit_status(wait=SECONDS_BETWEEN_LOOKS) is not None:
                    raise click.ClickException("A worker could not start.")
        order = Order("lip-color", {"target": TARGET, "mask": MASK}, Budget.FULL)
        run = runs.start(find_study(STUDY), order, None)
        while (job := runs.job_of(run)).state in UNFINISHED:
            time.sleep(SECONDS_BETWEEN_LOOKS)
    if job.error:
        raise click.ClickException(str(Message.from_json(job.error)))
    first, last = run.units.aggregate(Min("started_at"), Max("finished_at")).values()
    summary = run.reports.get(language="en").summary
    numbers = summary["arms"], summary["test"], dict(run.predictions.values_list("photo", "rows"))
    whole = job.finished_at - job.created_at
    return Timing(whole.total_seconds(), (last - first).total_seconds(), numbers)


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--repeats", default=12, type=click.IntRange(2))
@click.option("--photos", default=250, type=click.IntRange(1))
def main(source: Path, repeats: int, photos: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        (files := (folder := Path(name)) / "files").mkdir()
        enter_install(folder / "server", f"sqlite:///{folder / 'glossa.sqlite3'}")
        os.environ.update(
            BENCHMARK_REPEATS=str(repeats),
            DJANGO_SETTINGS_MODULE="benchmarks.fleet.settings",
            GLOSSA_LOG_LEVEL="warning",
            GLOSSA_STORAGE_URL=str(files),
            OMP_NUM_THREADS="1",
            OPENBLAS_NUM_THREADS="1",
            OPENCV_FOR_THREADS_NUM="1",
            PYTHONPATH=str(Path(__file__).parents[2]),
            REDIS_URL="",
        )
        fill_study(source, folder, photos)
        start_django()
        # Whatever the first run has to warm up counts against the two.
        two, one = time_a_run(folder, 2), time_a_run(folder, 1)
    print(f"{'':24}{'one':>8}{'two':>8}{'speed-up':>10}")
    for title, alone, together in (
        ("From order to report, s", one.whole, two.whole),
        ("The units alone, s", one.units, two.units),
    ):
        print(f"{title:24}{alone:8.1f}{together:8.1f}{alone / together:10.2f}")
    if one.numbers != two.numbers:
        raise click.ClickException("The two runs gave different numbers.")
    print("Every figure and prediction is the same.")


if __name__ == "__main__":
    main()
