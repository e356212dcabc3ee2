"""Taking a patient out of jobs' logs and arguments, which no foreign key ties to them.

Jobs name photos by id. A traceback, or a user's own recipe, can put anything there.
"""

import re
from pathlib import PurePosixPath
from typing import Any

from django.db.models.functions import Now

from ml.messages import Message
from server.audit.models import Thing, mentioned
from server.jobs.models import UNFINISHED, Job, LogLine, State
from server.patients.models import Patient

BATCH = 500


class _Marks:
    """The ids and words by which a piece of JSON gives a patient away."""

    def __init__(self, patient: Patient) -> None:
        photos = list(patient.photos.all())
        self._ids = {(Thing.PATIENT, patient.pk), *((Thing.PHOTO, photo.pk) for photo in photos)}
        words = {patient.code, *patient.mergers.values_list("former_code", flat=True)}
        for photo in photos:
            words |= {PurePosixPath(photo.name).name, photo.sha256, photo.storage_id.hex}
        any_word = "|".join(map(_pattern, filter(None, words)))
        self._words = re.compile(rf"(?<!\w)({any_word})(?!\w)", re.ASCII)

    def found_in(self, value: Any) -> bool:
        match value:
            case str():
                return bool(self._words.search(value))
            case list():
                return any(map(self.found_in, value))
            case {"template": _, "values": values}:
                return self.found_in(values)
            case dict():
                # `ml` knows a photo's id as text.
                numbers = {k: int(v) for k, v in value.items() if _is_id(v)}
                named = any(each in self._ids for each in mentioned(value | numbers))
                return named or self.found_in(list(value.values()))
        return False


def _pattern(word: str) -> str:
    """The code 93 is not in the score 0.93."""
    return rf"(?<!\d\.){word}(?!\.\d)" if word.isdigit() else re.escape(word)


def _is_id(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[0-9]{1,18}", value))


def clean_job_records(patient: Patient) -> None:
    marks, jobs = _Marks(patient), Job.objects.filter(study=patient.study_id)
    lines = LogLine.objects.filter(job__in=jobs).values_list("pk", "message")
    telling = [pk for pk, message in lines.iterator() if marks.found_in(message)]
    for start in range(0, len(telling), BATCH):
        LogLine.objects.filter(pk__in=telling[start : start + BATCH]).delete()

    gone = Message("This named a patient who has been erased.").to_json()
    blanks = {"params": {}, "title": gone, "step": None, "result": None, "error": gone}
    for job in list(jobs.values("pk", *blanks)):
        changes = {name: blank for name, blank in blanks.items() if marks.found_in(job[name])}
        if "params" in changes:
            unfinished = jobs.filter(pk=job["pk"], state__in=UNFINISHED)
            unfinished.update(state=State.CANCELED, finished_at=Now())
        if changes:
            jobs.filter(pk=job["pk"]).update(**changes)
