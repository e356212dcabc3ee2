"""The web server's process, as `glossa serve` starts it.

python -m server.cli.web HOST PORT [CERTIFICATE KEY]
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

from server.jobs.processes import end_with_parent

# Started on demand and ended when idle. Sixteen readers submit and fetch ahead without a queue.
THREADS = 32


def load(target: str) -> Any:
    """Runs in the process that answers requests, which must not keep the port as an orphan."""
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


if __name__ == "__main__":
    end_with_parent()
    certificate, key = map(Path, sys.argv[3:]) if sys.argv[3:] else (None, None)
    Granian(
        "server.config.wsgi:application",
        address=sys.argv[1],
        port=int(sys.argv[2]),
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        ssl_cert=certificate,
        ssl_key=key,
        blocking_threads=THREADS,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    ).serve(target_loader=load)
