"""Walks every operation of the OpenAPI schema as each role, so a new route is walked too."""

import io
import re
import zipfile
from dataclasses import dataclass
from functools import cache

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from drf_spectacular.generators import SchemaGenerator
from rest_framework.test import APIClient

from ml.answers import Choice
from ml.estimate import Estimate
from ml.selection.curves import Curve, Curves, Plan, Strategy
from server.labeling.models import Note
from server.labeling.proposals import propose
from server.patients.models import Patient
from server.patients.patients import set_attributes
from server.photos.models import Photo
from server.selection.models import Simulation
from server.studies.models import Role
from tests.server.clinic import Clinic, choice
from tests.server.evaluations.conftest import finished, toy, undrawn  # noqa: F401
from tests.server.registry.conftest import shop  # noqa: F401

STUDY = "/api/studies/{study}"
OPEN_TO_ALL = {"/api/session", "/api/first-account", "/api/join/{secret}", "/api/reset/{secret}"}
# With these, a route gets past its parsing to the row that it names.
BODIES = {
    "/members/{user}": {"roles": ["lead"]},
    "/notes/{note}": {"resolved": True},
    "/patients/{patient}": {"attributes": {}},
    "/cases/{case}/rulings": {"action": "edit", "answer": choice("red")},
    "/cases/{case}/marks": {"reference": False, "example": False},
    "/assignments/{assignment}/readings": {
        "replies": [{"question": "color", "answer": choice("red")}]
    },
    "/assignments/{assignment}/notes": {"text": "Blurry"},
    "/questions/{question}/effect": {"rule": "3 of 3"},
    "/questions/{question}/sample": {"size": 1},
    "/questions/{question}/reveal": {"scope": "decided"},
    "/learning/{target}/loop": {"automatic": False},
    "/criteria/{criterion}": {
        "kind": "include",
        "attribute": "age",
        "at_least": 10,
        "if_missing": "keep",
    },
    "/diagnoses/{attribute}": {"positive": "yes", "thresholds": {"age": 80}},
    "/runs": {"protocol": "toy"},
    "/runs/preview": {"protocol": "toy"},
    "/photos/{photo}/patient": {"patient": "P1", "preview": True},
    "/patients/{patient}/merge": {"patient": "P1", "preview": True},
    "/patients/{patient}/correction": {"site": "north"},
    "/patients/{patient}/erase": {"confirm": "nobody"},
}
QUERIES = {
    "/photos": [
        {"search": "secret"},
        {"status": "disputed"},
        {"status": "final", "question": "color"},
        {"choice": "pale"},
    ],
    "/patients": [{"search": "secret"}],
    "/cases": [{"status": "disputed"}, {"question": "color"}],
    "/export": [{"identified": True}],
    "/features": [{"identified": True}],
    "/export/summary": [{"identified": True}],
}


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    roles: tuple

    def __str__(self):
        return f"{self.method.upper()} {self.path}"

    @property
    def route(self):
        return self.path.removeprefix(STUDY)

    @property
    def names_a_row(self):
        return bool(set(re.findall(r"{(\w+)}", self.route)) - {"question", "target"})

    def call(self, client, ids, query=None):
        """Gives the status and the content, and undoes whatever the call changed."""
        url = self.path.format(**ids)
        with transaction.atomic():
            if self.method == "get":
                response = client.get(url, query)
            else:
                response = getattr(client, self.method)(url, BODIES.get(self.route, {}), "json")
            content = response.getvalue()
            transaction.set_rollback(True)
        if response.headers.get("Content-Type") == "application/zip":
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
        return response.status_code, content


@cache
def operations():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    return [
        Operation(method, path, tuple(described.get("x-roles", ())))
        for path, methods in paths.items()
        for method, described in methods.items()
    ]


def in_study():
    return [operation for operation in operations() if operation.path.startswith(STUDY)]


def simulation_of(model):
    score = Estimate(0.5, 0.4, 0.6, 30)
    curves = [Curve(strategy, [score, score], score, score, None) for strategy in Strategy]
    return Simulation.objects.create(
        question=model.question,
        dataset=model.dataset,
        versions={},
        stored_curves=Curves(Plan(), 30, 30, [10, 20], 10, curves).to_json(),
    )


class Scene:
    """A study with one of everything, and a dispute among three physicians."""

    def __init__(self, shop):  # noqa: F811
        self.shop, lead = shop, shop.lead
        example = shop.case(shop.stock("tongue", "color")["train"][0])
        lead.call("put", f"cases/{example.pk}/marks", {"reference": False, "example": True})
        shop.stock("tongue", "color", train=4, validation=0, test=0)
        run = finished(shop)["id"]
        model = shop.train("color")
        lead.post("scorings", {"target": "color"})
        (scored,) = shop.work("score")
        self.photo = shop.unlabeled(name="secret-name.png", age=54321)
        Patient.objects.filter(photos=self.photo).update(code="secret-name", named_after_photo=True)
        self.readers = [shop.person(f"secret-reader-{n}", "physician") for n in range(3)]
        self.assignments = [
            reader.read(color=choice(option))
            for reader, option in zip(self.readers, ["red", "pale", "purple"], strict=True)
        ]
        self.readers[0].post(f"assignments/{self.assignments[0]['id']}/notes", {"text": "secret"})
        self.ids = {
            "study": shop.study.key,
            "question": "color",
            "target": "color",
            "photo": self.photo.pk,
            "patient": self.photo.patient_id,
            "case": shop.case(self.photo).pk,
            "example": example.pk,
            "assignment": self.assignments[0]["id"],
            "note": Note.objects.get().pk,
            "user": self.readers[0].user.pk,
            "invitation": lead.post("invitations", {"roles": ["annotator"]})["id"],
            "job": shop.study.jobs.earliest("pk").pk,
            "dataset": model.dataset_id,
            "model": model.pk,
            "other": model.pk,
            "scoring": scored.result["scoring"],
            "simulation": simulation_of(model).pk,
            "secret": "none",
            "token": 0,
            "run": run,
            "later": run,
            **self.paperwork(),
        }

    def paperwork(self):
        lead, gone = self.shop.lead, self.shop.unlabeled().patient
        lead.post("attributes", {"key": "old", "type": "choice", "options": ["no", "yes"]})
        lead.post("criteria", {"key": "grown", **BODIES["/criteria/{criterion}"]})
        lead.call("put", "diagnoses/old", BODIES["/diagnoses/{attribute}"])
        set_attributes(self.photo.patient, {"old": "no"}, None)
        scan = {"scan": SimpleUploadedFile("form.pdf", b"%PDF-1.7")}
        form = lead.call(
            "post", f"patients/{self.photo.patient_id}/forms", scan, format="multipart"
        )
        erasure = lead.post(f"patients/{gone.pk}/erase", {"confirm": gone.code}, 202)
        return {
            "attribute": "old",
            "criterion": "grown",
            "form": form["id"],
            "erasure": erasure["id"],
        }

    def change_all_that_is_hidden(self):
        for reader, assignment in zip(self.readers[::2], self.assignments[::2], strict=True):
            reader.answer(assignment, revision=1, color=choice("pale"))
        propose(self.ids["case"], Choice("purple"), 0.5, None)
        set_attributes(self.photo.patient, {"age": 12}, None)
        Photo.objects.filter(pk=self.photo.pk).update(name="other.png")
        Patient.objects.filter(photos=self.photo).update(code="other")
        Note.objects.update(text="other")

    def everything_sent_to(self, person):
        return {
            (operation.route, str(query)): operation.call(person.client, self.ids, query)
            for operation in in_study()
            if "reveal" not in operation.route
            and (operation.method == "get" or operation.route in ("/questions/{question}/effect",))
            for query in [None, *QUERIES.get(operation.route, [])]
        }


@pytest.fixture
def scene(shop):  # noqa: F811
    return Scene(shop)


def test_whoever_is_not_signed_in_gets_nothing(scene):
    for operation in operations():
        if operation.path not in OPEN_TO_ALL:
            assert operation.call(APIClient(), scene.ids)[0] == 401, operation


@pytest.mark.parametrize("role", Role.values)
def test_each_role_gets_the_routes_that_name_it_and_no_others(scene, role):
    person = scene.shop.person("someone", role)
    for operation in in_study():
        status, content = operation.call(person.client, scene.ids)
        assert operation.roles, operation
        assert (status == 403) == (role not in operation.roles), (operation, content)


def test_nothing_crosses_between_studies(scene):
    stranger = Clinic("elsewhere").person("stranger", *Role.values)
    for operation in in_study():
        assert operation.call(stranger.client, scene.ids)[0] == 404, operation
        status, content = operation.call(stranger.client, scene.ids | {"study": "elsewhere"})
        assert b"secret" not in content, operation
        assert status == 404 or not operation.names_a_row, (operation, content)


def differences(scene, person):
    before = scene.everything_sent_to(person)
    scene.change_all_that_is_hidden()
    after = scene.everything_sent_to(person)
    return {key: (before[key], after[key]) for key in before if before[key] != after[key]}


@pytest.mark.parametrize("role", Role.values)
def test_nothing_sent_to_a_physician_depends_on_what_is_hidden_whatever_else_they_are(scene, role):
    changed = differences(scene, scene.shop.person("someone", "physician", role))
    assert not changed, repr(changed)


def test_no_write_answers_a_physician_with_what_is_hidden(scene):
    person = scene.shop.person("someone", *Role.values)
    for operation in in_study():
        if operation.method != "get" and not re.search("reveal|members", operation.route):
            assert not re.search(b"secret|54321", operation.call(person.client, scene.ids)[1])


def test_the_same_walk_sees_the_change_as_a_lead_who_does_not_read(scene):
    routes = {route for route, _ in differences(scene, scene.shop.lead)}
    assert routes >= {"/photos", "/patients", "/cases/{case}", "/progress", "/notes", "/export"}
