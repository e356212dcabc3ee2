"""Which function runs each kind of job. A module is imported only when its job runs."""

HANDLERS = {
    "train": "workers.handlers.train:run",
    "propose": "workers.handlers.propose:run",
    "score": "workers.handlers.score:run",
    "embed": "workers.handlers.embed:run",
}
