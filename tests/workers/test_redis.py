import shutil
import subprocess

import pytest
import redis

from server.jobs.models import Queue, State
from tests.processes import eventually, free_port


@pytest.fixture
def start_redis(bench, settings):
    program = shutil.which("redis-server") or pytest.skip("Redis: redis-server is not on PATH")
    port = free_port()
    settings.REDIS_URL = f"redis://127.0.0.1:{port}/0"
    client = redis.Redis.from_url(settings.REDIS_URL)
    servers = []

    def answers():
        try:
            return client.ping()
        except redis.ConnectionError:
            return False

    def start():
        options = ["--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        servers.append(subprocess.Popen([program, *options], cwd=bench.folder))
        eventually(answers)
        return servers[-1], client

    yield start
    for server in servers:
        server.kill()
        server.wait()


def test_jobs_run_through_redis_and_outlast_its_loss(bench, start_redis, short_lease):
    server, client = start_redis()
    first = bench.enqueue(queue=Queue.QUICK)
    assert client.llen("quick") == 1
    bench.worker(Queue.QUICK)
    assert bench.ended(first).state == State.DONE

    server.kill()
    server.wait()
    second = bench.enqueue(queue=Queue.QUICK)
    assert second.state == State.QUEUED
    start_redis()
    assert (bench.ended(second).state, second.attempt) == (State.DONE, 1)
    assert not (bench.folder / "queues").exists()


def test_a_worker_whose_redis_dies_during_a_job_takes_the_next(bench, start_redis, short_lease):
    server, _ = start_redis()
    first = bench.enqueue(queue=Queue.QUICK, pause="work")
    bench.worker(Queue.QUICK)
    bench.paused()
    server.kill()
    server.wait()
    bench.go()
    assert bench.ended(first).state == State.DONE
    second = bench.enqueue(queue=Queue.QUICK)
    start_redis()
    assert bench.ended(second).state == State.DONE
