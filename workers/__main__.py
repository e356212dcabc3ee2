"""A worker's process, as the command line starts it: `python -m workers QUEUE DEVICE [JOB]`.

Given a job, it runs that one and ends, so that a command never waits for other people's jobs.
"""

import sys

from server.config.bootstrap import start_django
from server.jobs.processes import end_with_parent, on_stop_signal


def main(queue: str, device: str, job_id: str | None = None) -> None:
    end_with_parent()
    start_django()

    from server.jobs.models import Queue
    from workers.patience import stopping
    from workers.runner import bound_transactions, run_alone

    bound_transactions()
    if job_id is None:
        from workers.app import QueueWorker

        QueueWorker(Queue(queue), device).serve()
    else:
        on_stop_signal(stopping.set)
        run_alone(int(job_id), Queue(queue), device)


if __name__ == "__main__":
    main(*sys.argv[1:])
