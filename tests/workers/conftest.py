import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from django.db import connection, transaction

from ml.messages import Message
from server.audit.models import Event
from server.jobs.broker import celery_app
from server.jobs.models import UNFINISHED, Job, Queue
from server.jobs.queueing import enqueue
from server.studies.models import Study
from tests.processes import eventually
from tests.workers.drills import DRILLS
from workers.handlers import HANDLERS


class Bench:
    """A study, a data folder, and real workers on the test's own database."""

    def __init__(self, folder, settings):
        self.study = Study.objects.create(key="drill", title="Drill")
        self.folder = folder
        self.settings = settings
        self.processes = []
        self._seen = set()

    def start(self, module, *arguments, folder=None, **options):
        environment = os.environ | {
            "GLOSSA_JOB_LEASE": str(self.settings.JOB_LEASE_SECONDS),
            "GLOSSA_DATA": str(folder or self.folder),
            "REDIS_URL": self.settings.REDIS_URL,
        }
        command = [sys.executable, "-m", module, *map(str, arguments)]
        self.processes.append(psutil.Popen(command, env=environment, **options))
        return self.processes[-1]

    def worker(self, queue=Queue.TRAIN, folder=None):
        return self.start("workers", queue, "cpu", folder=folder, stdin=subprocess.PIPE)

    def enqueue(self, kind="build", queue=Queue.TRAIN, reports=False, **params):
        params |= {"signals": str(self.folder), "reports": reports}
        return enqueue(self.study, kind, params, queue=queue, title=Message("A drill"))

    def paused(self):
        """The next process in which a `build` reaches its pause."""
        new = eventually(lambda: set(self.folder.glob("*.paused")) - self._seen).pop()
        self._seen.add(new)
        self.processes.append(psutil.Process(int(new.stem)))
        return self.processes[-1]

    def freeze(self, process):
        """Suspend the process at a moment when it holds no lock on a job."""
        with transaction.atomic():
            list(Job.objects.select_for_update())
            process.suspend()
            eventually(lambda: process.status() == psutil.STATUS_STOPPED)

    def go(self):
        (self.folder / "go").touch()

    def until(self, job, condition):
        eventually(lambda: job.refresh_from_db() or condition(job))
        return job

    def ended(self, job):
        return self.until(job, lambda job: job.state not in UNFINISHED)

    def built(self):
        """The files that committed rows name."""
        return [event.subject["file"] for event in Event.objects.filter(action="built")]

    def is_tidy(self):
        """No scratch folder is left, and no stored file but those that committed rows name."""
        stored = [f"drills/{path.name}" for path in self.folder.glob("files/drills/*")]
        return sorted(stored) == sorted(self.built()) and not list(self.folder.glob("scratch/*"))


@pytest.fixture
def bench(transactional_db, tmp_path, settings, monkeypatch):
    settings.DATA_DIR = tmp_path
    settings.MEDIA_ROOT = tmp_path / "files"
    name = connection.settings_dict["NAME"]
    server = os.environ.get("DATABASE_URL", "sqlite:///").rpartition("/")[0]
    monkeypatch.setenv("DATABASE_URL", f"{server}/{name}")
    monkeypatch.setenv("GLOSSA_DATA", str(tmp_path))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.workers.drills")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    for kind, handler in DRILLS.items():
        monkeypatch.setitem(HANDLERS, kind, handler)
    celery_app.cache_clear()
    bench = Bench(tmp_path, settings)
    yield bench
    for process in bench.processes:
        with suppress(psutil.NoSuchProcess):
            for each in [process, *process.children(recursive=True)]:
                each.kill()
        if isinstance(process, psutil.Popen):
            process.communicate()
    celery_app.cache_clear()


@pytest.fixture
def short_lease(settings):
    settings.JOB_LEASE_SECONDS = 4
