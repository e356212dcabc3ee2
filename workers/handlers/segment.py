"""A segmenter answers a mask question's open cases, those first that readers meet first."""

import time

from ml.messages import Message
from server.analysis.segmenting import keep, request_segmenting, segment, unsegmented
from server.devices.corrections import corrections_of
from workers.context import JobContext
from workers.handlers.propose import must_yield


def run(job: JobContext) -> None:
    question = job.study.questions.get(pk=job.params["question"])
    corrections, started = corrections_of(job.study), time.monotonic()
    ids = list(unsegmented(question).values_list("pk", flat=True))
    tried = missed = 0
    for number, pk in enumerate(ids):
        step = Message("Photo {number} of {count}", number=number + 1, count=len(ids))
        job.advance(number / len(ids), step)
        # Consent may have ended since the list was made.
        if case := unsegmented(question).filter(pk=pk).select_related("photo__patient").first():
            outcome = segment(case, corrections)
            with job.transaction():
                fault = keep(case, outcome)
            if fault:
                job.log(fault)
            tried, missed = tried + 1, missed + bool(fault)
        if must_yield(job, time.monotonic() - started):
            break
    with job.finishing() as result:
        result["proposals"] = tried - missed
        question.refresh_from_db()
        if unsegmented(question).exists():
            request_segmenting(question)
