"""The process that trains: `python -m workers.child JOB ATTEMPT DEVICE`."""

import logging
import os
import sys
from contextlib import suppress

import psutil

from server.config.bootstrap import start_django
from server.jobs.processes import end_with_parent


def main(job_id: int, number: int, device: str) -> None:
    # First of all: on Linux a priority belongs to a thread, and passes to those that it starts.
    this = psutil.Process()
    if sys.platform == "win32":
        this.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        this.nice(this.nice() + 10)
    # Threads that spin while they wait crawl as soon as the web server needs a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    end_with_parent()
    start_django()

    from server.config.outages import outage
    from server.jobs.attempts import Attempt, Interrupted
    from workers.runner import OUTAGE, bound_transactions, call_handler

    bound_transactions()
    try:
        with suppress(Interrupted):
            call_handler(Attempt(job_id, number), device)
    except Exception as error:
        if outage(error):
            sys.exit(OUTAGE)
        # Python itself would print the error's text, which may quote a patient's data.
        logging.getLogger("workers.child").exception("Job %s could not record its end", job_id)
        sys.exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
