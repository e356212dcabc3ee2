"""Handlers that a test steers through files, and the settings of the workers that run them."""

import os
import time
from pathlib import Path

from ml.messages import Message, Refusal
from server.config.settings import *  # noqa: F403
from workers.handlers import HANDLERS

DRILLS = {
    name: f"tests.workers.drills:{name}" for name in ("build", "refuse", "divide", "exit_at_once")
}
if os.environ["DJANGO_SETTINGS_MODULE"] == __name__:
    HANDLERS.update(DRILLS)


def build(job):
    """Store a file and commit a row that names it, as training does with a model."""
    from server.audit.models import audit

    def pause_at(point):
        if job.params.get("pause") == point:
            signals = Path(job.params["signals"])
            (signals / f"{os.getpid()}.paused").touch()
            while not (signals / "go").exists():
                if job.params["reports"]:
                    job.advance(0.5, Message("Halfway"))
                time.sleep(0.02)

    print("A library's chatter")
    job.log(Message("Building on {device}", device=job.device))
    (job.scratch / "model.bin").write_text(str(os.getpid()))
    name = job.store(job.scratch / "model.bin", "drills")
    pause_at("work")
    with job.finishing() as result:
        audit(job.study.pk, None, "built", file=name)
        pause_at("commit")
        result.update(file=name, pid=os.getpid())


def refuse(job):
    raise Refusal("Only {n} photos have labels.", n=2)


def divide(job):
    from server.audit.models import audit

    (job.scratch / "model.bin").touch()
    name = job.store(job.scratch / "model.bin", "drills")
    with job.finishing() as result:
        audit(job.study.pk, None, "built", file=name)
        result["dice"] = 1 / 0


def exit_at_once(job):
    os._exit(9)
