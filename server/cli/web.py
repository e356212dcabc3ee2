"""The web server, as `glossa serve` starts it. Granian starts the processes that answer.

python -m server.cli.web HOST PORT PROCESSES [CERTIFICATE KEY]
"""

import importlib
import multiprocessing
import os
import pkgutil
import sys
import threading
from pathlib import Path
from typing import Any

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from server.config.bootstrap import loading
from server.jobs.processes import end_with_parent

# Started on demand and ended when idle. Sixteen readers submit and fetch ahead without a queue.
THREADS = 32
FEWEST_THREADS_EACH = 8
# glibc would give a mask's memory back after each request, and fetching it again page by page
# takes as long as fusing the masks. Other C libraries ignore these.
KEEPING_MEMORY = {
    "MALLOC_ARENA_MAX": "2",
    "MALLOC_MMAP_THRESHOLD_": str(8 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
}


@loading()
def load(target: str) -> Any:
    """Runs in each process that answers requests, which must not keep the port as an orphan."""
    from django.conf import settings

    def end_with_granian() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_granian, daemon=True).start()
    application = pkgutil.resolve_name(target)
    # Django would wait for the first request, and report a broken install at every one.
    importlib.import_module(settings.ROOT_URLCONF)
    from server.operations.traffic import counts

    threading.Thread(target=counts.keep_saving, daemon=True).start()
    return application


def main(host: str, port: int, processes: int, certificate: list[Path]) -> None:
    end_with_parent()
    os.environ.update(KEEPING_MEMORY | os.environ)
    # Granian cannot share a port among processes there.
    processes = 1 if sys.platform == "win32" else processes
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
    ).serve(target_loader=load)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), list(map(Path, sys.argv[4:])))
