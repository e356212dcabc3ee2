import io
import os

import pytest

from server.config.file_cache import FileCache
from server.config.storage import store
from server.jobs.attempts import scratch_root
from server.jobs.models import Queue
from server.withdrawal.erasing import erase
from tests.server.registry.workshop import Workshop
from workers import local_files
from workers.app import QueueWorker


def add(cache, name, size=50):
    cache.add(name, io.BytesIO(bytes(size)), size)


def has(cache, name):
    if file := cache.open(name):
        file.close()
    return file is not None


def test_the_cache_stays_within_its_limit_and_keeps_what_is_in_use(tmp_path):
    cache = FileCache(tmp_path, 1000)
    add(cache, "s/photos/favorite")
    for number in range(60):
        for path in tmp_path.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 1))
        assert has(cache, "s/photos/favorite")
        add(cache, f"s/photos/{number}")
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1000
    assert (has(cache, "s/photos/0"), has(cache, "s/photos/59")) == (False, True)


def test_checkpoints_and_very_large_files_are_not_cached(tmp_path):
    cache = FileCache(tmp_path, 1000)
    add(cache, "s/checkpoints/a")
    add(cache, "s/models/a", 51)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def cached(bench, monkeypatch):
    """A worker's cache with one file, and then an erasure."""
    monkeypatch.setattr(local_files, "cache_bytes", lambda: 1000)
    monkeypatch.setattr(store, "cache", None, raising=False)
    photo = Workshop().unlabeled()
    local_files.make_cache()
    local_files.use_cache()
    add(store.cache, "s/photos/a")
    assert has(store.cache, "s/photos/a")
    erase(photo.patient, None)
    return store.cache


def test_a_worker_clears_its_disk_before_it_takes_a_job(bench, cached):
    (scratch_root() / "999-1").mkdir(parents=True)
    assert QueueWorker(Queue.QUICK, "cpu")._take()
    assert not has(cached, "s/photos/a")
    assert not list(scratch_root().iterdir())


def test_a_job_from_before_the_erasure_can_put_nothing_back(bench, cached):
    local_files.clear_disk()
    local_files.make_cache()
    add(cached, "s/photos/late")
    assert not [path for path in (bench.folder / "cache").rglob("*") if path.is_file()]


def test_a_worker_that_cannot_clear_its_disk_takes_no_job(cached, monkeypatch):
    monkeypatch.setattr("shutil.rmtree", lambda *_, **__: None)
    assert QueueWorker(Queue.QUICK, "cpu")._take() is None
