"""The web server, as `glossa serve` starts it. Granian starts the processes that answer.

python -m server.cli.web HOST PORT PROCESSES [CERTIFICATE KEY]

PROCESSES is 0 for the default. It listens only once its parent says that the database is ready.
"""

import importlib
import multiprocessing
import os
import sys
import threading
from pathlib import Path
from typing import Any

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.mp import WorkerProcess

from server.config.bootstrap import loading
from server.jobs.processes import end_with_parent

# Started on demand and ended when idle. Sixteen readers submit and fetch ahead without a queue.
THREADS = 32
FEWEST_THREADS_EACH = 8
# SQLite takes one writer at a time, so further processes would only wait for each other.
USUAL_PROCESSES = {"sqlite": 2, "postgresql": 4}


@loading()
def load() -> Any:
    """This must start no thread and open no connection, since the process may fork."""
    from django.conf import settings

    from server.config.wsgi import application

    # Django would wait for the first request, and report a broken install at every one.
    importlib.import_module(settings.ROOT_URLCONF)
    return application


def begin() -> Any:
    """Runs in each process that answers requests, which must not keep the port as an orphan."""

    def end_with_granian() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_granian, daemon=True).start()
    application = load()
    from server.operations.traffic import counts

    threading.Thread(target=counts.keep_saving, daemon=True).start()
    return application


def main(host: str, port: int, processes: int, certificate: list[Path]) -> None:
    may_go_ahead = end_with_parent()
    try:
        if sys.platform == "linux":
            from django.db import connection

            # Forked from one that has loaded the application, the processes start at once and
            # share most of their memory. Granian has no option for that, and works without it.
            load()
            WorkerProcess._spawn_method = "fork"
            processes = processes or min(os.cpu_count() or 1, USUAL_PROCESSES[connection.vendor])
    finally:
        # A wrong setting fails in the parent too, which explains it and ends this process.
        may_go_ahead.wait()
    # Granian cannot share a port among processes on Windows.
    processes = 1 if sys.platform == "win32" else processes or 1
    chain, key = certificate or (None, None)
    Granian(
        "server.config.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        ssl_cert=chain,
        ssl_key=key,
        workers=processes,
        blocking_threads=max(THREADS // processes, FEWEST_THREADS_EACH),
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    ).serve(target_loader=begin, wrap_loader=False)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), list(map(Path, sys.argv[4:])))
