"""Order the head of a study's queue, from the features that there are. It reads no photo."""

import numpy as np

from ml.messages import Message, titled
from ml.selection.order import choose
from server.registry.live import mask_model
from server.selection.models import Ordering
from server.selection.pool import Pool, pool_of
from server.selection.ranking import HEAD, bring_forward, need_of
from server.selection.runs import basis, ordering_of
from server.selection.shelf import StoredShelf
from workers.context import JobContext

SHARE_WORTH_DESCRIBING = 0.1
LABELS_WORTH_DESCRIBING = 10


def run(job: JobContext) -> None:
    state, maker = basis(job.study), ordering_of(job.study).maker
    pools = list(filter(None, map(pool_of, job.study.questions.filter(retired=False))))
    rng, chosen = np.random.default_rng(job.id), {}
    # Each role has a queue of its own, in which one reading answers all of its questions.
    for role in sorted({pool.question.answered_by for pool in pools}):
        own = [pool for pool in pools if pool.question.answered_by == role]
        needs = []
        for pool in own:
            step = Message("Weighing the photos for {question}", question=titled(pool.question.key))
            job.advance(pools.index(pool) / len(pools), step)
            needs.append(need_of(pool, maker))
        head = choose([need for need in needs if need], HEAD, rng)
        with job.transaction():
            for pool in own:
                bring_forward(pool.question, head)
        chosen[role] = len(head)
    outcome = {"basis": state, "wants_features": any(_lacks(pool, maker) for pool in pools)}
    with job.finishing() as result:
        Ordering.objects.update_or_create(study=job.study, defaults=outcome)
        result["chosen"] = chosen


def _lacks(pool: Pool, maker: str) -> bool:
    """Whether so many features are missing that it pays to load the network."""
    can_mask = mask_model(pool.question.study, pool.region) is not None
    lacking = set(StoredShelf(pool.region).lacking(maker, pool.photos, can_mask=can_mask))
    return (
        len(lacking) >= SHARE_WORTH_DESCRIBING * len(pool.photos)
        or len(lacking & pool.taken.keys()) >= LABELS_WORTH_DESCRIBING
    )
