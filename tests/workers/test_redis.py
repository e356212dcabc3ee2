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
    eventually(lambda: client.llen("quick") == 1)
    bench.worker(Queue.QUICK)
    assert bench.ended(first).state == State.DONE

    server.kill()
    server.wait()
    second = bench.enqueue(queue=Queue.QUICK)
    assert (bench.ended(second).state, second.attempt) == (State.DONE, 1)

    start_redis()
    bench.enqueue(queue=Queue.QUICK)
    # The worker listens again: it takes the message, though it could do without.
    eventually(
        lambda: client.info("commandstats").get("cmdstat_lpush") and not client.llen("quick")
    )
    assert not (bench.folder / "queues").exists()
