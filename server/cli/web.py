"""The web server's process, as `glossa serve` starts it: `python -m server.cli.web HOST PORT`."""

import sys

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from server.jobs.processes import end_with_parent

# Started on demand and ended when idle. Sixteen readers submit and fetch ahead without a queue.
THREADS = 32

if __name__ == "__main__":
    end_with_parent()
    Granian(
        "server.config.wsgi:application",
        address=sys.argv[1],
        port=int(sys.argv[2]),
        interface=Interfaces.WSGI,
        websockets=False,
        blocking_threads=THREADS,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.warning,
    ).serve()
