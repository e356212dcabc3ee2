"""A small study for tests, with people who use it through the API."""

import itertools

import numpy as np
from django.utils import timezone
from rest_framework.test import APIClient

from ml.answers import Mask, to_json
from ml.imaging.encode import encode_png
from server.accounts.users import create_user, find_user
from server.labeling.cases import admit
from server.labeling.models import Case, Seat
from server.patients.consent import Statement, record_consent
from server.patients.models import Patient, Purpose
from server.patients.patients import enroll
from server.photos.pictures import prepare
from server.photos.storing import storing
from server.studies.files import read_study_file
from server.studies.members import add_roles
from server.studies.studies import create_study

WIDTH, HEIGHT = 64, 48
QUESTIONS = """
[questions.tongue]
kind = "mask"

[questions.fissures]
kind = "boxes"
within = "tongue"

[questions.color]
kind = "choice"
within = "tongue"
options = ["pale", "red", "purple"]
rule = "2 of 3"

[attributes.age]
type = "number"
"""
_numbers = itertools.count(1)


def choice(option):
    return {"choice": option}


def boxes(*corners):
    return {
        "boxes": [dict(zip(("x", "y", "width", "height"), box, strict=True)) for box in corners]
    }


def rectangle(x, y, width, height):
    """A mask answer."""
    inside = np.zeros((HEIGHT, WIDTH), bool)
    inside[y : y + height, x : x + width] = True
    return to_json(Mask.from_array(inside))


class Clinic:
    def __init__(self, key="pilot", file=QUESTIONS):
        self.study = create_study(key, read_study_file("study.toml", file.encode()), None)

    def person(self, name, *roles):
        user = find_user(name) or create_user(name, None)
        return Person(add_roles(self.study, user, roles, None))

    def people(self, count, *roles):
        return [self.person(f"{roles[0]}-{next(_numbers)}", *roles) for _ in range(count)]

    def photo(
        self,
        *,
        name=None,
        consent=tuple(Purpose),
        split="train",
        patient=None,
        pixels=None,
        **attributes,
    ):
        """Add a photo of noise, or of `pixels`, and a patient for it."""
        number = next(_numbers)
        if pixels is None:
            pixels = np.random.default_rng(number).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
        if patient is None:
            patient = enroll(self.study, f"P{number}", None, attributes=attributes)
            Patient.objects.filter(pk=patient.pk).update(split=split)
            patient.refresh_from_db()
            record_consent(patient, Statement(consent, "form 1"), None)
        name = name or f"photo-{number}.png"
        with storing(self.study, name, prepare(encode_png(pixels))) as photo:
            photo.patient = patient
            admit(photo, None)
        return photo

    def case(self, photo, question="color"):
        return Case.objects.get(photo=photo, question__key=question)


class Person:
    """Routes are relative to the study. A call fails the test unless it has the `status` given."""

    def __init__(self, member):
        self.member, self.user = member, member.user
        self.client = APIClient()
        self.client.force_authenticate(member.user)

    def request(self, method, route, data=None, **options):
        url = f"/api/studies/{self.member.study.key}/{route}".rstrip("/")
        if method != "get":
            options.setdefault("format", "json")
        return getattr(self.client, method)(url, data, **options)

    def call(self, method, route, data=None, status=None, **options):
        response = self.request(method, route, data, **options)
        as_expected = response.status_code == status if status else response.status_code < 300
        assert as_expected, (response.status_code, response.content)
        is_json = response.headers.get("Content-Type") == "application/json"
        return response.json() if is_json else response.getvalue()

    def get(self, route, status=None, **query):
        return self.call("get", route, query, status)

    def post(self, route, data=None, status=None):
        return self.call("post", route, data or {}, status)

    def set(self, question, **settings):
        return self.call("patch", f"questions/{question}", settings)

    def next(self):
        """The next assignment, or None."""
        return next(iter(self.post("queue")["assignments"]), None)

    def answer(self, assignment, status=None, revision=0, **answers):
        replies = [{"question": q, "answer": a, "revision": revision} for q, a in answers.items()]
        body = {"replies": replies, "count": 0}
        return self.post(f"assignments/{assignment['id']}/readings", body, status)

    def read(self, **answers):
        """Answer the next assignment, and give it back."""
        assignment = self.next()
        self.answer(assignment, **answers)
        return assignment

    def rule(self, case, action, status=None, **details):
        return self.post(f"cases/{case.pk}/rulings", {"action": action, **details}, status)


def let_leases_lapse():
    Seat.objects.exclude(lease_until=None).update(lease_until=timezone.now())
