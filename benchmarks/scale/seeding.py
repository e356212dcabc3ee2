"""A large study in seconds: one block of photos goes through the product, and is then copied."""

import hashlib
import os
import random
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from django.contrib.auth.hashers import make_password
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.test import Client

from benchmarks.scale.copying import MARK_LENGTH, last_ids, mark, multiply
from benchmarks.scale.photos import OPTIONS, READERS, Specimen
from server.accounts.models import User
from server.accounts.tokens import issue_token
from server.accounts.users import create_user, find_user
from server.labeling.cases import admit
from server.labeling.dashboard.matches import all_matches
from server.labeling.dashboard.scope import Scope
from server.labeling.models import Assignment
from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose
from server.patients.patients import enroll
from server.photos.flags import flag
from server.photos.models import Photo
from server.photos.pictures import ORIGINAL, prepare
from server.photos.storing import storing
from server.registry.loop import set_automatic
from server.studies.files import read_study_file
from server.studies.members import add_roles
from server.studies.models import Role, Study
from server.studies.studies import create_study

PASSWORD = "a-benchmark-and-no-patients"
PHYSICIANS = [f"physician-{number}" for number in range(1, 9)]
_RULE = 'answered_by = "physician"\nrule = "2 of 3"\nread_all = true'
STUDY = f"""
[questions.tongue]
kind = "mask"
{_RULE}

[questions.fissures]
kind = "boxes"
{_RULE}

[questions.color]
kind = "choice"
options = {list(OPTIONS)}
{_RULE}

[attributes.sex]
type = "choice"
options = ["female", "male"]

[attributes.age]
type = "number"
"""


@dataclass(frozen=True, slots=True)
class Seeded:
    study: Study
    tokens: dict[str, str]
    copies: int
    password: str = PASSWORD
    client: Client = field(default_factory=Client)

    def get(self, who: str, route: str, query: dict[str, Any]) -> bytes:
        return self._call("GET", who, route, query_params=query)

    def post(self, who: str, route: str, body: dict[str, Any]) -> Any:
        data = msgspec.json.encode(body)
        return msgspec.json.decode(self._call("POST", who, route, data=data))

    def _call(self, method: str, who: str, route: str, **request: Any) -> bytes:
        response = self.client.generic(
            method,
            f"/api/studies/{self.study.key}/{route}",
            content_type="application/json",
            headers={"Authorization": f"Bearer {self.tokens[who]}"},
            **request,
        )
        content: bytes = response.getvalue()  # type: ignore[attr-defined]
        assert response.status_code == 200, content  # type: ignore[attr-defined]
        return content


def seed(
    count: int,
    block: Sequence[Specimen],
    *,
    read: float = 0.5,
    ahead: float = 0,
    own_files: bool = False,
    compared: bool = False,
    key: str = "large",
) -> Seeded:
    """Three physicians have read the share `read`, and the first alone the share `ahead`.

    A copy's files are hard links, so its digest is made up, unless it has `own_files`.
    With `compared`, the overlaps of the drawings are stored, as a worker leaves them.
    """
    if count % len(block) or count < len(block) or read + ahead > 1:
        raise ValueError(f"Give a multiple of {len(block)} photos, and shares of at most 1 in all.")
    random.seed(0)
    study = create_study(key, read_study_file("study.toml", STUDY.encode()), None)
    for question in study.questions.all():
        set_automatic(question, False, None)
    seeded = Seeded(study, _add_members(study), count // len(block))
    before = last_ids()
    photos = [_add_photo(study, specimen) for specimen in block]
    panels = [random.sample(PHYSICIANS, READERS) for _ in range(round(read * len(block)))]
    _read(seeded, block, panels + [PHYSICIANS[:1]] * round(ahead * len(block)))
    if compared:
        for question in study.questions.all():
            all_matches(Scope(question, None))
    multiply(before, seeded.copies)
    for photo in photos:
        _copy_files(photo, seeded.copies, own_files)
    if connection.vendor == "postgresql":
        # What autovacuum has done by the time that a study is this large.
        with connection.cursor() as cursor:
            cursor.execute("VACUUM (ANALYZE)")
    return seeded


def _add_members(study: Study) -> dict[str, str]:
    roles = {role.value: role for role in Role if role != Role.PHYSICIAN}
    tokens = {}
    for name, role in (roles | dict.fromkeys(PHYSICIANS, Role.PHYSICIAN)).items():
        user = find_user(name) or create_user(name, None)
        add_roles(study, user, [role], None)
        tokens[name] = issue_token(user, "benchmark")
    User.objects.filter(username__in=tokens).update(password=make_password(PASSWORD))
    return tokens


def _add_photo(study: Study, specimen: Specimen) -> Photo:
    attributes = {"sex": random.choice(["female", "male"]), "age": random.randint(18, 90)}
    patient = enroll(study, Path(specimen.name).stem, None, attributes=attributes)
    record_consent(patient, Statement(list(Purpose), "Form 1"), None)
    prepared = prepare(specimen.content)
    with storing(study, specimen.name, prepared) as photo:
        photo.patient = patient
        admit(photo, None)
        flag(photo, prepared, [])
    return photo


def _read(seeded: Seeded, block: Sequence[Specimen], panels: list[list[str]]) -> None:
    """The queue offers a photo that has been begun first, so a panel's readers get the same one."""
    opinions = {specimen.name: iter(specimen.opinions) for specimen in block}
    for panel in panels:
        for reader in panel:
            key = seeded.post(reader, "queue", {})["assignments"][0]["id"]
            name = Assignment.objects.values_list("photo__name", flat=True).get(key=key)
            body = {"replies": next(opinions[name]).replies(), "count": 0}
            seeded.post(reader, f"assignments/{key}/readings", body)


@transaction.atomic
def _copy_files(photo: Photo, copies: int, own: bool) -> None:
    paths = {n: default_storage.path(photo.file(n)) for n in (ORIGINAL, *photo.picture_hashes)}
    content = Path(paths[ORIGINAL]).read_bytes()
    for copy in range(1, copies):
        storage_id = uuid.UUID(mark(copy) + photo.storage_id.hex[MARK_LENGTH:])
        twin = Photo(study_id=photo.study_id, storage_id=storage_id)
        stem = default_storage.path(twin.file(""))
        Path(stem).parent.mkdir(exist_ok=True)
        for name, path in paths.items():
            if own and name == ORIGINAL:
                # A decoder stops at the JPEG's end, and so ignores what follows.
                Path(stem + name).write_bytes(marked := content + mark(copy).encode())
                made_up = mark(copy) + photo.sha256[MARK_LENGTH:]
                stored = Photo.objects.filter(study=photo.study_id, sha256=made_up)
                stored.update(sha256=hashlib.sha256(marked).hexdigest())
            else:
                os.link(path, stem + name)
