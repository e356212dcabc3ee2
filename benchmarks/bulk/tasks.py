"""One piece of work in a process of its own, which prints its cost as JSON.

python -m benchmarks.bulk.tasks NAME [ARGUMENT ...]

Each function gets ready, and gives the work that is timed.
"""

import hashlib
import io
import json
import os
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import click

from server.config.bootstrap import prepare_data, start_django

Work = Callable[[], object]
STUDY = "large"


def glossa(*arguments: str) -> Work:
    from server.cli.main import glossa as commands

    commands.get_command(click.Context(commands), arguments[0])

    def work() -> None:
        with redirect_stdout(io.StringIO()) as said, redirect_stderr(said):
            refused = commands.main(list(arguments), standalone_mode=False)
        if refused:
            sys.exit(said.getvalue())

    return work


def create() -> Work:
    """The seeder's study without a photo, and the token of its coordinator in a file."""
    start_django()
    prepare_data()
    from django.conf import settings

    from benchmarks.scale import seeding
    from server.accounts.tokens import issue_token
    from server.accounts.users import create_user
    from server.studies.files import read_study_file
    from server.studies.members import add_roles
    from server.studies.models import Role
    from server.studies.studies import create_study

    study = create_study(STUDY, read_study_file("study.toml", seeding.STUDY.encode()), None)
    add_roles(study, user := create_user("coordinator", None), [Role.COORDINATOR], None)
    return lambda: (settings.DATA_DIR / "token").write_text(issue_token(user, "benchmark"))


def freeze() -> Work:
    start_django()
    from server.datasets import freezing
    from server.studies.models import Question

    mask, *others = Question.objects.filter(study__key=STUDY)
    return lambda: freezing.freeze(mask, None, others)


def train() -> Work:
    _add_recipe()
    from server.registry.runs import Order, Promotion, enqueue_training
    from server.studies.studies import find_study
    from workers.runner import run_here

    order = Order("tongue", promote=Promotion.ALWAYS)
    return lambda: run_here(enqueue_training(find_study(STUDY), order, None).pk)


def propose() -> Work:
    _add_recipe()
    from server.jobs.models import Job, State
    from server.registry.runs import PROPOSE
    from workers.runner import run_here

    # Proposing gives way to any other job that waits.
    Job.objects.filter(state=State.QUEUED).exclude(kind=PROPOSE).delete()
    job = Job.objects.get(kind=PROPOSE)

    def work() -> None:
        run_here(job.pk)
        if not Job.objects.get(kind=PROPOSE, state=State.DONE).result["proposals"]:
            sys.exit("Nothing was proposed.")

    return work


def _add_recipe() -> None:
    """It decodes and thresholds. A network would cost the same for each photo, and hide growth."""
    start_django()
    from ml.answers import Kind
    from ml.recipes.table import BUILT_IN

    BUILT_IN[Kind.MASK] = {"threshold": "tests.server.registry.toys:Threshold"}


def bare(folder: str) -> Work:
    """Plain Pillow on every core: decode, hash, and shrink to both sizes. It saves nothing."""
    from PIL import Image

    def take(path: Path) -> None:
        hashlib.sha256(content := path.read_bytes()).digest()
        picture = Image.open(io.BytesIO(content))
        picture.load()
        for side in (2048, 320):
            picture.thumbnail((side, side), Image.Resampling.LANCZOS)

    def work() -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(take, Path(folder).iterdir()))

    return work


def main(name: str, *arguments: str) -> None:
    tasks: list[Callable[..., Work]] = [glossa, create, freeze, train, propose, bare]
    work = {task.__name__: task for task in tasks}[name](*arguments)
    began = time.perf_counter(), time.process_time()
    work()
    seconds, cpu = time.perf_counter() - began[0], time.process_time() - began[1]
    # `getrusage` would count the parent's memory too.
    (peak,) = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    print(json.dumps({"seconds": seconds, "cpu": cpu, "mib": int(peak) / 1024}))


if __name__ == "__main__":
    main(*sys.argv[1:])
