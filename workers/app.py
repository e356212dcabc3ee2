"""The Celery worker: one queue, one job at a time, with the sweeper beside it.

It chooses its jobs from their table. A message makes it look at once, and else it looks each
second, so jobs run while the broker is down.
"""

import logging
import os
import socket
import threading
import time
from dataclasses import asdict

from celery.exceptions import WorkerShutdown
from django.conf import settings
from django.db.models import F
from django.db.models.functions import Now

from server.analysis.segmenting import tend_segmenters
from server.backups.ledger import update_ledgers
from server.clicks.embeddings import discard_stale_embeddings
from server.evaluations.sharing import help_a_run
from server.jobs import sweeper
from server.jobs.attempts import Attempt
from server.jobs.broker import WAKE, celery_app
from server.jobs.models import Queue, Worker
from server.jobs.processes import on_stop_signal
from server.jobs.scheduling import Fleet
from server.labeling.dashboard.ahead import Comparer
from server.registry.checkpoints import discard_stale_checkpoints
from server.registry.loop import start_due_training
from server.registry.proposing import tend_live_models
from server.selection.runs import rank_due_queues, start_due_survey
from server.withdrawal.finishing import resume_erasures
from workers import runner
from workers.hardware import find_device, measure_load
from workers.local_files import clear_disk, make_cache
from workers.patience import stopping
from workers.periodic import every_beat, sparingly, surviving

SECONDS_BETWEEN_LOOKS = 1

logger = logging.getLogger(__name__)


class QueueWorker:
    def __init__(self, queue: Queue, device: str) -> None:
        self.queue = queue
        self.device = device
        self.name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
        self._found = find_device(device)
        self._working = threading.Lock()
        self._busy = self._woken = False
        self._swept_at = self._trusts_leases_from = time.time()
        self._tenders = list(map(sparingly, (tend_live_models, tend_segmenters, rank_due_queues)))
        self._compare_drawings = Comparer()
        self._start_due_training = sparingly(start_due_training)
        self._start_due_survey = sparingly(start_due_survey)
        self._discard_stale_checkpoints = sparingly(discard_stale_checkpoints)

    def serve(self) -> None:
        """Take jobs until Ctrl-C or SIGTERM, which hand a running job back to its queue."""
        on_stop_signal(self._stop)
        app = celery_app()

        @app.task(name=WAKE)
        def wake() -> None:
            self._woken = True
            try:
                with surviving():
                    self._work()
            finally:
                self._woken = False
                if stopping.is_set():
                    raise WorkerShutdown(0)

        try:
            with surviving():
                self._report()
                self._sweep()
            with (
                every_beat(self._report),
                every_beat(self._sweep),
                every_beat(self._find_work),
                every_beat(self._work, SECONDS_BETWEEN_LOOKS),
            ):
                app.WorkController(
                    hostname=self.name,
                    queues=[self.queue.value],
                    pool_cls="solo",
                    concurrency=1,
                    # The event loop can stop listening for good when Redis dies during a job.
                    use_eventloop=False,
                    without_gossip=True,
                    without_mingle=True,
                    without_heartbeat=True,
                ).start()
        finally:
            with surviving():
                Worker.objects.filter(name=self.name).delete()

    def _stop(self) -> None:
        if stopping.is_set():
            return
        stopping.set()
        if not self._woken:
            raise WorkerShutdown(0)

    def _work(self) -> None:
        """Run jobs until none is left for this worker."""
        with self._working:
            while not stopping.is_set() and (taken := self._take()):
                self._busy = True
                try:
                    runner.run(taken, self.queue, self.device)
                finally:
                    self._busy = False

    def _take(self) -> Attempt | None:
        this = Worker(name=self.name, gpu=self._found.gpu)
        while job := Fleet.of(self.queue).next_job(this):
            if not clear_disk():
                logger.warning("The worker takes no job until its old files can be deleted.")
                return None
            make_cache()
            if attempt := Attempt.claim(job.pk, self.name, this.gpu if job.heavy else ""):
                return attempt
        return None

    def _find_work(self) -> None:
        """Start the jobs, and do the chores, that nobody has to ask for."""
        if self.queue == Queue.QUICK:
            discard_stale_embeddings()
            resume_erasures()
            update_ledgers()
            for tend in self._tenders:
                tend()
            self._compare_drawings()
        # A retrain is queued even while all are busy, so that a long job gives way to it.
        elif not (self._start_due_training() or self._busy or help_a_run()):
            self._start_due_survey()

    def _report(self) -> None:
        facts = {"queue": self.queue, "seen_at": Now()}
        facts |= asdict(self._found) | asdict(measure_load(settings.DATA_DIR))
        this, _ = Worker.objects.update_or_create(name=self.name, defaults=facts)
        if clear_disk():
            Worker.objects.filter(pk=this.pk).update(cleared_at=F("seen_at"))

    def _sweep(self) -> None:
        # When a laptop wakes or the database returns, every lease looks expired. Those who are
        # alive get the time to connect again and renew theirs.
        is_heard = Worker.objects.alive().filter(name=self.name).exists()
        now, lease = time.time(), settings.JOB_LEASE_SECONDS
        if now - self._swept_at > lease / 2 or not is_heard:
            self._trusts_leases_from = now + lease
        self._swept_at = now
        if now >= self._trusts_leases_from:
            sweeper.reclaim_expired()
        self._discard_stale_checkpoints()
        sweeper.discard_leftovers()
