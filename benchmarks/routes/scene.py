"""A seeded study, furnished with one of everything that a route can name."""

from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from benchmarks.routes.made_up import add_jobs, add_models, add_proposals, add_results, add_uptake
from benchmarks.scale.photos import Specimen
from benchmarks.scale.seeding import Seeded
from server.accounts.models import User
from server.accounts.tokens import issue_token
from server.accounts.users import create_user, find_user
from server.labeling.models import Note, Status
from server.registry.models import Loop
from server.studies.members import add_roles
from server.studies.models import STAFF, Role
from server.studies.resets import issue_reset

STAFFER, READER, READING_STAFFER = "staff", "physician-1", "staff-and-physician"
CRITERION = {"kind": "include", "attribute": "age", "at_least": 20}
DIAGNOSIS = {"positive": "male", "thresholds": {"age": 80}}


class Refused(Exception):
    """A route's answer was no success."""


class Scene:
    """`ids` has a value for each name that stands in a route's path."""

    def __init__(self, seeded: Seeded, specimen: Specimen) -> None:
        self.study, self.specimen, self.password = seeded.study, specimen, seeded.password
        self._client, self._tokens = Client(), dict(seeded.tokens)
        self._add_person(STAFFER, *STAFF)
        self._add_person(READING_STAFFER, *STAFF, Role.PHYSICIAN)
        final = self.study.cases.filter(question__key="color", status=Status.FINAL).order_by("pk")
        case, example, other = final.select_related("photo__patient")[:3]
        self.patient, self.other_patient = case.photo.patient, other.photo.patient
        self.mask_case = case.photo.cases.get(question__key="tongue").pk
        self.ids: dict[str, Any] = {
            "study": self.study.key,
            "question": "tongue",
            "target": "tongue",
            "attribute": "sex",
            "criterion": "adult",
            "photo": case.photo_id,
            "patient": self.patient.pk,
            "case": case.pk,
            "example": example.pk,
        }
        self._add_paperwork()
        self._add_learning()
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("VACUUM (ANALYZE)")

    def send(self, who: str, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        """Gives a JSON answer. Of a download that is streamed, it waits only for the start."""
        path = path if path.startswith("/") else f"/api/studies/{{study}}/{path}"
        options: dict[str, Any] = {"headers": {"Authorization": f"Bearer {self._tokens[who]}"}}
        uploads = [each for each in (body or {}).values() if isinstance(each, SimpleUploadedFile)]
        for upload in uploads:
            upload.seek(0)
        if method != "get" and not uploads:
            options["content_type"] = "application/json"
        response = getattr(self._client, method)(path.format(**self.ids), body or {}, **options)
        self._client.cookies.clear()
        if response.streaming:
            next(iter(response.streaming_content), None)
            # Left to the garbage collector, it would set context variables while another is being
            # set, which crashes Python 3.11.
            response.close()
        elif response.status_code >= 300:
            raise Refused(f"{response.status_code} {response.content.decode()}")
        return (
            response.json()
            if response.get("Content-Type") == "application/json" and not response.streaming
            else None
        )

    def _add_person(self, name: str, *roles: Role) -> None:
        user = find_user(name) or create_user(name, None, administrator=True)
        User.objects.filter(pk=user.pk).update(password=make_password(self.password))
        add_roles(self.study, user, roles, None)
        self._tokens[name] = issue_token(user, "benchmark")

    def _add_paperwork(self) -> None:
        ids, reader = self.ids, User.objects.get(username=READER)
        gone = self.study.patients.latest("pk")
        scan = {"scan": SimpleUploadedFile("form.pdf", b"%PDF-1.7")}
        self.send(STAFFER, "post", "criteria", {"key": "adult", **CRITERION})
        self.send(STAFFER, "put", "diagnoses/sex", DIAGNOSIS)
        self.send(STAFFER, "put", "cases/{example}/marks", {"reference": False, "example": True})
        erasure = self.send(STAFFER, "post", f"patients/{gone.pk}/erase", {"confirm": gone.code})
        invitation = self.send(STAFFER, "post", "invitations", {"roles": ["annotator"]})
        _, reset = issue_reset(
            User.objects.get(username="annotator"), None, drops_second_factor=False
        )
        self.secrets = {"join": invitation["path"], "reset": reset}
        ids |= {
            "user": reader.pk,
            "token": User.objects.get(username=STAFFER).tokens.latest("pk").pk,
            "erasure": erasure["id"],
            "invitation": invitation["id"],
            "form": self.send(STAFFER, "post", "patients/{patient}/forms", scan)["id"],
            "note": Note.objects.create(photo_id=ids["photo"], author=reader, text="Blurry").pk,
            "assignment": self.send(READER, "post", "queue")["assignments"][0]["id"],
        }

    def _add_learning(self) -> None:
        run = self.send(STAFFER, "post", "runs", {"protocol": "segmentation"})
        with transaction.atomic():
            versions = {each.key: add_models(each) for each in self.study.questions.all()}
            *_, other, model = versions["tongue"]
            add_uptake(model)
            add_proposals(versions["color"][-1])
            scoring, simulation = add_results(model)
            failed = add_jobs(self.study, self.study.photos.count() // 10, timezone.now())
        # Retraining is on, as it is by default, and not due.
        for question, models in zip(self.study.questions.all(), versions.values(), strict=True):
            done = {"automatic": True, "trained_at": models[-1].dataset.photos}
            Loop.objects.filter(question=question).update(**done)
        self.models = {key: [each.pk for each in models] for key, models in versions.items()}
        self.queued_job = run["job"]["id"]
        self.ids |= {
            "run": run["id"],
            "later": run["id"],
            "dataset": model.dataset_id,
            "model": model.pk,
            "other": other.pk,
            "scoring": scoring.pk,
            "simulation": simulation.pk,
            "job": failed.pk,
        }
