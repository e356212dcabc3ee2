"""Which function runs each kind of job. A module is imported only when its job runs."""

HANDLERS = {
    "train": "workers.handlers.train:run",
    "pretrain": "workers.handlers.pretrain:run",
    "propose": "workers.handlers.propose:run",
    "score": "workers.handlers.score:run",
    "embed": "workers.handlers.embed:run",
    "describe": "workers.handlers.describe:run",
    "rank": "workers.handlers.rank:run",
    "doubt": "workers.handlers.doubt:run",
    "simulate": "workers.handlers.simulate:run",
    "evaluate": "workers.handlers.evaluate:run",
    "segment": "workers.handlers.segment:run",
    "erase": "workers.handlers.erase:run",
}
