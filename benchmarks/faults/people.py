"""Those who work through the faults, over HTTP alone. Each sends again until it is answered."""

import hashlib
import io
import itertools
import random
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import httpx
import numpy as np
from PIL import Image

STUDY = "drill"
READERS = 8
COLORS = {"pale": (225, 180, 180), "red": (200, 60, 70)}
SECONDS_A_PHOTO = 2.5
SECONDS_TO_RETRY = 0.5
UPLOADS_AN_ERASURE = 6
AWAY = (502, 503)


def draw_photo(number: int) -> tuple[bytes, str]:
    """A noisy patch of one color, and that color's name."""
    name = list(COLORS)[number % 2]
    noise = np.random.default_rng(number).integers(-30, 30, (48, 64, 3))
    Image.fromarray((noise + COLORS[name]).astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue(), name


@dataclass
class Diary:
    """What the server has confirmed, as the people saw it."""

    # Assignment, revision, choice, and the seconds, which no two readings share.
    readings: list[tuple[str, int, str, float]] = field(default_factory=list)
    photos: list[str] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)
    resumed: list[int] = field(default_factory=list)
    turned_away: list[str] = field(default_factory=list)
    surprises: list[str] = field(default_factory=list)
    # Set when the faults are over; and when even unanswered requests are given up.
    closing: threading.Event = field(default_factory=threading.Event)
    abandoned: threading.Event = field(default_factory=threading.Event)


class Person(threading.Thread):
    def __init__(self, name: str, client: httpx.Client, diary: Diary) -> None:
        super().__init__(name=name, daemon=True)
        self.client, self.diary, self.chance = client, diary, random.Random(name)

    def run(self) -> None:
        while not self.diary.closing.wait(self.chance.uniform(0.5, 1.5) * SECONDS_A_PHOTO):
            try:
                self.step()
            except (httpx.HTTPStatusError, TimeoutError, ValueError) as error:
                self.diary.surprises.append(f"{self.name}: {error}")

    def step(self) -> None:
        raise NotImplementedError

    def call(self, method: str, route: str, also: int = 0, **request: Any) -> httpx.Response:
        while not self.diary.abandoned.is_set():
            try:
                response = self.client.request(method, f"/api/studies/{STUDY}/{route}", **request)
            except httpx.TransportError:
                self.diary.turned_away.append("no answer")
            else:
                if not response.is_server_error:
                    return response if response.status_code == also else response.raise_for_status()
                self.diary.turned_away.append(str(response.status_code))
                if response.status_code not in AWAY:
                    self.diary.surprises.append(f"{response.status_code} for {method} {route}")
            time.sleep(SECONDS_TO_RETRY)
        raise TimeoutError(f"{method} {route} was never answered")


class Reader(Person):
    """Answers, and corrects one answer in five. With nothing to read, corrects the last."""

    _stamps = itertools.count(1)

    def __init__(self, name: str, client: httpx.Client, diary: Diary) -> None:
        super().__init__(name, client, diary)
        self._assignment, self._revision, self._choices = "", 0, list(COLORS)

    def step(self) -> None:
        offered = self.call("POST", "queue", json={"count": 1}).json()["assignments"]
        if offered and (not self._assignment or self.chance.random() < 0.8):
            self._assignment, self._revision = offered[0]["id"], 0
            self.chance.shuffle(self._choices)
        if self._assignment:
            self.call("GET", f"assignments/{self._assignment}/picture", params={"size": "screen"})
            self._submit(self._assignment, self._revision, self._choices[self._revision % 2])
            self._revision += 1

    def _submit(self, assignment: str, revision: int, choice: str) -> None:
        seconds = next(self._stamps) / 1000
        reply = {"question": "color", "answer": {"choice": choice}, "revision": revision}
        body = {"replies": [reply | {"seconds": seconds}], "count": 0}
        self.call("POST", f"assignments/{assignment}/readings", json=body)
        self.diary.readings.append((assignment.replace("-", ""), revision + 1, choice, seconds))


class Coordinator(Person):
    """Uploads photos for the readers, and now and then erases a patient: a job for `quick`."""

    _numbers = itertools.count(10_000)

    def step(self) -> None:
        number = next(self._numbers)
        self.diary.photos.append(self._upload(number, consent="label", consent_ref="Synthetic"))
        if number % UPLOADS_AN_ERASURE == 0:
            checksum = self._upload(code := number + 1_000_000)
            (patient,) = self.call("GET", "patients", params={"search": code}).json()["results"]
            # After a lost answer, the patient is gone already.
            self.call("POST", f"patients/{patient['id']}/erase", 404, json={"confirm": str(code)})
            self.diary.erased.append(checksum)

    def _upload(self, number: int, **form: str) -> str:
        content, _ = draw_photo(number)
        files = {"files": (f"{number}.png", content)}
        report = self.call("POST", "imports/photos", data=form, files=files).json()
        if report["refused"]:
            raise ValueError(report["results"][0]["message"])
        return hashlib.sha256(content).hexdigest()


class Researcher(Person):
    """Repeats one run whenever none is under way, and resumes one that has given up."""

    def start_the_first_run(self) -> None:
        self.call("POST", "runs", json={"protocol": "paced", "seed": 7})

    def step(self) -> None:
        if (finished := self.tend()) is not None:
            self.call("POST", f"runs/{finished}/again")

    def tend(self) -> int | None:
        """The newest run, once all have finished."""
        runs = self.call("GET", "runs", params={"page_size": 3}).json()["results"]
        for run in runs:
            if not run["finished_at"] and run["job"]["state"] == "failed":
                self.call("POST", f"runs/{run['id']}/resume", 400)
                self.diary.resumed.append(run["id"])
        return runs[0]["id"] if all(run["finished_at"] for run in runs) else None
