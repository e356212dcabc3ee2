"""Checkpoints as stored files, from which training goes on at any worker."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db.models import QuerySet

from ml.messages import Message
from ml.resuming import Resumption, resumable
from server.config.outages import outage
from server.datasets.models import Dataset
from server.jobs.attempts import Interrupted
from server.registry.checkpoints import discard_checkpoints
from server.registry.files import fetch_file
from server.registry.models import Checkpoint
from workers.context import JobContext
from workers.runner import SECONDS_TO_CHECKPOINT
from workers.turns import Turn

SECONDS_BETWEEN = 60
SECONDS_WORTH_KEEPING = 5
"""A finished network that took less is trained again."""
TRAINING_PER_WRITING = 20


def dataset_begun(job: JobContext) -> Dataset | None:
    """A job that is taken up again keeps to its dataset, though labels may have come meanwhile."""
    own = Checkpoint.objects.filter(job=job.id).select_related("dataset").first()
    return own.dataset if own else None


class StoredKeeper:
    """An `ml.resuming.Keeper`. `work` and the dataset name all that decides the result.

    `sources` are the ids of other datasets, which the first weights have learned from.
    """

    def __init__(
        self,
        job: JobContext,
        turn: Turn,
        dataset: Dataset,
        work: str,
        sources: Iterable[int] = (),
    ) -> None:
        self._job, self._turn, self._dataset, self._work = job, turn, dataset, work
        self._sources = sorted({dataset.pk, *sources})
        self._file = job.scratch / "checkpoint.pt"
        self._stop = _DeferredStop()
        self._began = self._safe_at = time.monotonic()
        self._seconds_to_write = 0.0
        self._is_first = True

    @contextmanager
    def keeping(self) -> Iterator[Resumption]:
        try:
            with resumable(self) as resumption:
                yield resumption
        finally:
            self._stop.allow()

    def forget(self) -> None:
        """Call it in the transaction that records the work's result."""
        discard_checkpoints(self._rows)

    def fetch(self, network: str) -> Path | None:
        file = self._fetch(network)
        if file or self._is_first:
            self._turn.training_begins()
        self._is_first, self._safe_at = False, time.monotonic()
        self._stop.defer()
        return file

    def is_due(self, *, finished: bool) -> bool:
        if self._stop.is_asked:
            return True
        now = time.monotonic()
        if finished:
            self._stop.allow()
        least = min(SECONDS_WORTH_KEEPING, SECONDS_BETWEEN) if finished else SECONDS_BETWEEN
        is_worth_it = now - self._safe_at >= max(
            least, TRAINING_PER_WRITING * self._seconds_to_write
        )
        return is_worth_it and now - self._began >= SECONDS_BETWEEN

    def keep(self, network: str, write: Callable[[Path], None]) -> None:
        began, kept = time.monotonic(), True
        try:
            write(self._file)
            self._record(network, self._job.store(self._file, self._folder))
        except Exception as error:
            if not (found := outage(error)):
                raise
            kept = False
            self._file.unlink(missing_ok=True)
            self._job.log(
                Message("{cause} Training goes on without this checkpoint.", cause=found.message)
            )
        self._safe_at = time.monotonic()
        if self._stop.is_asked:
            raise Interrupted
        if kept:
            # An outage that was waited out is no measure of how long writing takes.
            self._seconds_to_write = min(self._safe_at - began, SECONDS_BETWEEN / 2)
            self._turn.after_checkpoint()

    def _fetch(self, network: str) -> Path | None:
        if last := self._rows.filter(network=network).first():
            try:
                return fetch_file(last.stored, self._file)
            except FileNotFoundError:
                self._job.log(Message("The checkpoint is missing, so training starts over."))
        return None

    def _record(self, network: str, stored: str) -> None:
        job = self._job
        with job.transaction():
            # Another job may be doing the very same work.
            job.study.lock()
            discard_checkpoints(self._rows.filter(network=network))
            Checkpoint.objects.create(
                study=job.study,
                job_id=job.id,
                dataset=self._dataset,
                sources=self._sources,
                work=self._work,
                network=network,
                stored=stored,
            )
            job.keep(stored)
            job.forgive_crashes()

    @property
    def _rows(self) -> QuerySet[Checkpoint]:
        return Checkpoint.objects.filter(dataset=self._dataset, work=self._work)

    @property
    def _folder(self) -> str:
        return f"studies/{self._job.study.pk}/checkpoints"


class _DeferredStop:
    """SIGTERM ends a training process at once, but while a network trains it waits for one step."""

    def __init__(self) -> None:
        self.is_asked = self._is_deferred = False

    def defer(self) -> None:
        is_fatal = signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
        if is_fatal and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self._ask)
            self._is_deferred = True

    def allow(self) -> None:
        if self._is_deferred:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            self._is_deferred = False

    def _ask(self, *_: object) -> None:
        self.is_asked = True
        # Its worker may be dead, and so unable to kill it.
        timer = threading.Timer(SECONDS_TO_CHECKPOINT, os._exit, [1])
        timer.daemon = True
        timer.start()
