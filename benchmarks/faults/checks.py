"""What must hold after the faults. It is read from the database itself, and from `verify`."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from typing import Any

from benchmarks.faults.faults import Clustered, Target
from benchmarks.faults.people import Diary

_ENDED = "('done', 'failed', 'canceled')"
# Any write that ends a job counts, and any that changes the state of one that had ended.
_WHEN = f"WHEN (NEW.state IN {_ENDED} OR OLD.state IN {_ENDED})"
_NOTE = "INSERT INTO drill_endings VALUES (NEW.id)"
_TRIGGER = f"CREATE TRIGGER drill AFTER UPDATE OF state ON jobs_job FOR EACH ROW {_WHEN}"


def watch_jobs(target: Target) -> None:
    """A job's row shows only its last end, so a trigger notes each one."""
    target.rows("CREATE TABLE drill_endings (job bigint)")
    if isinstance(target, Clustered):
        body = f"$$ BEGIN {_NOTE}; RETURN NULL; END $$"
        target.rows(f"CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS {body}")
        target.rows(f"{_TRIGGER} EXECUTE FUNCTION note()")
    else:
        target.rows(f"{_TRIGGER} BEGIN {_NOTE}; END")


def violations(target: Target, diary: Diary) -> Iterator[str]:
    yield from diary.surprises
    yield from _readings(target, diary)
    yield from _photos(target, diary)
    yield from _jobs(target)
    yield from _runs(target)
    yield from _verify(target)


def _json(stored: Any) -> Any:
    return json.loads(stored) if isinstance(stored, str) else stored


def _readings(target: Target, diary: Diary) -> Iterator[str]:
    rows = target.rows(
        "SELECT a.key, r.revision, r.answer, r.seconds FROM labeling_reading r "
        "JOIN labeling_seat s ON s.id = r.seat_id "
        "JOIN labeling_assignment a ON a.id = s.assignment_id"
    )
    stored = Counter(
        (str(key).replace("-", ""), revision, _json(answer)["choice"], seconds)
        for key, revision, answer, seconds in rows
    )
    confirmed = Counter(diary.readings)
    yield from (f"A confirmed reading is lost: {each}" for each in confirmed - stored)
    yield from (f"A reading is doubled or was never sent: {each}" for each in stored - confirmed)


def _photos(target: Target, diary: Diary) -> Iterator[str]:
    stored = {checksum for (checksum,) in target.rows("SELECT sha256 FROM photos_photo")}
    yield from (f"A confirmed photo is lost: {each}" for each in set(diary.photos) - stored)
    yield from (f"An erased photo is still there: {each}" for each in set(diary.erased) & stored)
    for (erasure,) in target.rows("SELECT id FROM withdrawal_erasure WHERE finished_at IS NULL"):
        yield f"Erasure {erasure} never finished"


def _jobs(target: Target) -> Iterator[str]:
    endings = Counter(job for (job,) in target.rows("SELECT job FROM drill_endings"))
    for job, kind, error in target.rows("SELECT id, kind, error FROM jobs_job"):
        if endings[job] != 1:
            yield f"Job {job} ({kind}) ended {endings[job]} times"
        # A job that is struck again and again may give up, and say so. No other failure is right.
        if error and "{times}" not in _json(error)["template"]:
            yield f"Job {job} ({kind}) failed: {error}"


def _runs(target: Target) -> Iterator[str]:
    events = target.rows("SELECT subject FROM audit_event WHERE action = 'run.finish'")
    finishes = Counter(_json(subject)["run"] for (subject,) in events)
    answers: dict[int, dict[int, Any]] = {}
    for run, photo, rows in target.rows(
        'SELECT run_id, photo_id, "rows" FROM evaluations_predictions'
    ):
        answers.setdefault(run, {})[photo] = _json(rows)
    runs = sorted(run for (run,) in target.rows("SELECT id FROM evaluations_run"))
    for run in runs:
        if finishes[run] != 1:
            yield f"Run {run} finished {finishes[run]} times"
        elif answers[run] != answers.get(runs[0]):
            yield f"Run {run} has other predictions than the first"


def _verify(target: Target) -> Iterator[str]:
    """Nothing is under way any more, so even a note about a recent stray file counts."""
    command, environment = target.install.command("verify", "--json"), target.install.environment
    verdict = json.loads(subprocess.run(command, env=environment, capture_output=True).stdout)
    if not verdict.get("clean"):
        yield f"verify: {verdict}"
    yield from (f"verify notes: {note}" for note in verdict.get("notes", []))
