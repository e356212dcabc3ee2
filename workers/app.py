"""The Celery worker: one queue, one job at a time, with the sweeper beside it."""

import os
import socket
import time

from celery.exceptions import WorkerShutdown
from django.conf import settings
from django.db import connection
from django.db.models.functions import Now

from server.analysis.segmenting import tend_segmenters
from server.clicks.embeddings import discard_stale_embeddings
from server.evaluations.sharing import help_a_run
from server.jobs import sweeper
from server.jobs.broker import RUN_JOB, celery_app
from server.jobs.models import Queue, Worker
from server.jobs.processes import on_stop_signal
from server.registry.loop import start_due_training
from server.registry.proposing import tend_live_models
from server.selection.runs import rank_due_queues, start_due_survey
from server.withdrawal.finishing import resume_erasures
from workers import runner
from workers.context import stopping
from workers.periodic import every_beat


class QueueWorker:
    def __init__(self, queue: Queue, device: str) -> None:
        self.queue = queue
        self.device = device
        self.name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
        self._busy = False
        self._swept_at = time.time()

    def serve(self) -> None:
        """Take jobs until Ctrl-C or SIGTERM, which hand a running job back to its queue."""
        on_stop_signal(self._stop)
        app = celery_app()

        @app.task(name=RUN_JOB)
        def run_job(job_id: int) -> None:
            self._busy = True
            try:
                runner.run(job_id, self.queue, self.device)
            finally:
                self._busy = False
                connection.close()
                if stopping.is_set():
                    raise WorkerShutdown(0)

        try:
            self._sweep()
            with every_beat(self._sweep), every_beat(self._find_work):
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
            Worker.objects.filter(name=self.name).delete()

    def _stop(self) -> None:
        if stopping.is_set():
            return
        stopping.set()
        if not self._busy:
            raise WorkerShutdown(0)

    def _find_work(self) -> None:
        """Start the jobs that nobody has to ask for."""
        if self.queue == Queue.QUICK:
            discard_stale_embeddings()
            resume_erasures()
            tend_live_models()
            tend_segmenters()
            rank_due_queues()
        elif not (self._busy or start_due_training() or help_a_run()):
            start_due_survey()

    def _sweep(self) -> None:
        Worker.objects.update_or_create(
            name=self.name, defaults={"queue": self.queue, "device": self.device, "seen_at": Now()}
        )
        # When a laptop wakes or the database returns, every lease looks expired. One beat lets
        # those who are alive renew theirs.
        if time.time() - self._swept_at < settings.JOB_LEASE_SECONDS / 2:
            sweeper.reclaim_expired()
        self._swept_at = time.time()
        sweeper.discard_leftovers()
        # A job that is queued while a worker for it stands idle has lost its message.
        if not self._busy:
            sweeper.resend(self.queue)
