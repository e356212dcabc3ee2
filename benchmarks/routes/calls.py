"""What is timed: each operation of the OpenAPI schema, so a new route is timed or named too."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from drf_spectacular.generators import SchemaGenerator

from benchmarks.routes.scene import CRITERION, DIAGNOSIS, READER, READING_STAFFER, STAFFER, Scene
from benchmarks.scale.photos import OPTIONS
from ml.imaging.encode import encode_jpeg
from ml.imaging.synthetic import draw_tongue
from server.analysis.segmenting import tend_segmenters
from server.registry.loop import start_due_training
from server.registry.proposing import tend_live_models
from server.selection.runs import rank_due_queues, start_due_survey
from server.studies.models import STAFF

STUDY = "/api/studies/{study}"
CHECKS = (tend_live_models, tend_segmenters, rank_due_queues, start_due_training, start_due_survey)
NO_NETWORK, NO_REPORT = "it needs a trained network", "it needs a finished run of a protocol"
NOT_CALLED = {
    "GET /models/{model}/onnx": NO_NETWORK,
    "POST /predictions": NO_NETWORK,
    "POST /assignments/{assignment}/mask": NO_NETWORK,
    "POST /cases/{case}/mask": NO_NETWORK,
    "GET /runs/{run}/files": NO_REPORT,
    "GET /runs/{run}/page": NO_REPORT,
    "GET /runs/{run}/report": NO_REPORT,
    "GET /runs/{run}/versus/{later}": NO_REPORT,
    "GET /audit/table": "a table of a large study's whole log is refused, so a search is timed",
    "POST /api/first-account": "there is one already",
    "POST /api/second-factor/on": "it needs an authenticator app",
    "POST /api/second-factor/recovery-codes": "it needs an authenticator app",
    "POST /devices/calibration": "it needs a photo of a color chart",
    "DELETE /devices/calibration": "it needs a photo of a color chart",
    "POST /scorings/outside": "it needs a result for each test photo",
    "DELETE /attributes/{attribute}": "each attribute is in use",
    "POST /questions": "it makes a case for each photo, once in a study's life",
}
# Blinding adds conditions to these, so they are timed again for one who also reads.
BLINDED = (
    "/audit /cases /datasets /datasets/{dataset}/items /doubts /eligibility /learning /patients "
    "/photos /progress /runs /models/{model} /models/{model}/worst /models/{model}/uptake"
)
BY_KIND = ("/curve", "/calibration", "/versus/{other}")

Call = Callable[[], object] | str
"""Or the reason why there is none."""


def every_call(scene: Scene) -> Iterator[tuple[str, Call]]:
    bodies, queries = _bodies(scene), _queries(scene)
    schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    for template, methods in schema["paths"].items():
        route = template.removeprefix(STUDY) or "/"
        for method, described in methods.items():
            name = f"{method.upper()} {route}"
            roles = set(described.get("x-roles", STAFF))
            who = STAFFER if roles.intersection(STAFF) else READER
            who = READING_STAFFER if route.endswith("/reveal") else who
            send = partial(scene.send, who, method)
            path = _filled(scene, template)
            yield name, NOT_CALLED.get(name) or partial(send, path, bodies.get(name))
            if method != "get":
                continue
            for query in queries.get(route, []):
                yield f"{name}?{urlencode(dict.fromkeys(query, ''))}", partial(send, path, query)
            if route in BLINDED.split():
                yield f"{name} (also a reader)", partial(scene.send, READING_STAFFER, method, path)
            for key in ("fissures", "color") if route.endswith(BY_KIND) else ():
                *_, other, model = scene.models[key]
                own = path.format(**scene.ids | {"target": key, "model": model, "other": other})
                yield f"{name} ({key})", partial(send, own)
    for check in CHECKS:
        yield f"worker: {check.__name__}", check


def _filled(scene: Scene, template: str) -> str:
    """With the parts for which the scene's usual ids do not serve."""
    if template.endswith("{secret}"):
        return "/api" + scene.secrets[template.split("/")[2]]
    instead = {
        "{job}/cancel": f"{scene.queued_job}/cancel",
        "{case}/embedding": f"{scene.mask_case}/embedding",
        "{question}/agreement/answers": "color/agreement/answers",
    }
    for usual, own in instead.items():
        template = template.replace(usual, own)
    return template


def _queries(scene: Scene) -> dict[str, list[dict[str, Any]]]:
    code, today = scene.patient.code, timezone.localdate()
    return {
        "/audit/table": [{"person": READER}],
        "/audit": [
            {"counted": False},
            {"patient": code},
            {"person": READER},
            {"deed": "exported"},
            {"action": "consent."},
            {"since": today, "until": today},
        ],
        "/photos": [{"search": code}, {"question": "color", "status": "disputed"}],
        "/patients": [{"search": code}, {"lacks": "train"}],
        "/cases": [{"status": "disputed"}],
    }


def _bodies(scene: Scene) -> dict[str, dict[str, Any]]:
    patient, password = scene.patient, {"password": scene.password}
    account = {"username": "newcomer", **password}
    withdrawal = {"patients": [patient.pk], "purposes": ["train", "share"]}
    photo = SimpleUploadedFile("new.jpg", encode_jpeg(draw_tongue(1000, 768, 576).pixels))

    def table(text: str) -> SimpleUploadedFile:
        return SimpleUploadedFile("table.csv", text.encode())

    patients = {"table": table(f"patient,age\n{patient.code},50\n")}
    label = f"photo,color\n{patient.photos.get().name},{OPTIONS[0]}\n"
    return {
        "POST /api/join/{secret}": {"account": account},
        "POST /api/password": {"current": scene.password, "new": "another-long-phrase"},
        "POST /api/reset/{secret}": password,
        "POST /api/second-factor": password,
        "POST /api/second-factor/off": password,
        "POST /api/session": {"username": READER, **password},
        "POST /api/studies": {"key": "another", "template": "tongue"},
        "POST /api/tokens": {"name": "script", **password},
        "PUT /": {"title": "Renamed"},
        "POST /assignments/{assignment}/notes": {"text": "Blurry"},
        "POST /assignments/{assignment}/readings": {
            "replies": scene.specimen.opinions[0].replies()
        },
        "POST /attributes": {"key": "bmi", "type": "number"},
        "PATCH /attributes/{attribute}": {"en": "Renamed"},
        "PUT /cases/{case}/marks": {"reference": True, "example": False},
        "POST /cases/{case}/rulings": {"action": "edit", "answer": {"choice": OPTIONS[0]}},
        "POST /consent": {**withdrawal, "given": False, "reference": "Letter"},
        "POST /consent/preview": withdrawal,
        "POST /criteria": {"key": "another", **CRITERION},
        "PUT /criteria/{criterion}": CRITERION,
        "POST /datasets": {"target": "color"},
        "PUT /diagnoses/{attribute}": DIAGNOSIS,
        "POST /flags/decisions": {
            "photos": [scene.ids["photo"]],
            "choice": "exclude",
            "reason": "Dark",
        },
        "POST /imports/consent": {
            "table": table(f"patient,purposes,reference\n{patient.code},label,Form 2\n")
        },
        "POST /imports/labels": {"files": table(label), "standing": "final"},
        "POST /imports/patients": patients,
        "POST /imports/patients/preview": patients,
        "POST /imports/photos": {"files": photo},
        "POST /imports/photos/preview": {"files": photo},
        "POST /imports/stored": {"sha256": ["0" * 64]},
        "POST /invitations": {"roles": ["physician"]},
        "PUT /learning/{target}/loop": {"automatic": False},
        "PUT /members/{user}": {"roles": ["physician", "adjudicator"]},
        "POST /models": {"target": "color"},
        "PUT /notes/{note}": {"resolved": True},
        "POST /patients": {"code": "newcomer"},
        "PATCH /patients/{patient}": {"attributes": {"age": 101}},
        "POST /patients/{patient}/correction": {"site": "North"},
        "POST /patients/{patient}/erase": {"confirm": patient.code},
        "POST /patients/{patient}/forms": {"scan": SimpleUploadedFile("form.pdf", b"%PDF-1.7")},
        "POST /patients/{patient}/merge": {"patient": scene.other_patient.code},
        "POST /patients/{patient}/photos": {"photo": photo},
        "POST /photos/{photo}/patient": {"patient": scene.other_patient.code},
        "PATCH /questions/{question}": {"en": "Renamed"},
        "POST /questions/{question}/effect": {"rule": "3 of 3"},
        "POST /questions/{question}/reveal": {"scope": "disputed"},
        "POST /questions/{question}/sample": {"size": 20},
        "POST /runs": {"protocol": "segmentation", "seed": 1},
        "POST /runs/preview": {"protocol": "segmentation"},
        "POST /scorings": {"target": "color"},
        "POST /simulations": {"question": "color"},
    }
