"""Prints what the sample study in GLOSSA_DATA holds, in a form that no release may change.

python -m tests.server.backups.facts TOKEN_FILE
"""

import hashlib
import json
import sys
import tempfile
from pathlib import Path

from tests.server.backups.sample import HEIGHT, PASSWORD, WIDTH, glossa


def digest(*things):
    return hashlib.sha256(json.dumps(things, sort_keys=True, default=str).encode()).hexdigest()[:16]


def rows(queryset, *fields):
    found = list(queryset.order_by("pk").values_list(*fields))
    return {"count": len(found), "digest": digest(found)}


def stored():
    from server.audit.models import Event
    from server.labeling.models import Adjudication, Case, Note, Reading
    from server.patients.models import Consent, Patient
    from server.photos.models import Photo

    asked = "seat__case__photo__name", "seat__case__question__key", "seat__reader__username"
    return {
        "patients": rows(Patient.objects, "code", "attributes", "split", "share_until"),
        "consents": rows(Consent.objects, "patient__code", "purpose", "given", "date"),
        "photos": rows(Photo.objects, "name", "patient__code", "sha256", "width", "height"),
        "cases": rows(Case.objects, "photo__name", "question__key", "status", "label__answer"),
        "readings": rows(Reading.objects, *asked, "revision", "answer", "created_at"),
        "rulings": rows(Adjudication.objects, "case", "action", "by__username", "answer"),
        "notes": list(Note.objects.values_list("text", flat=True)),
        "audit": rows(Event.objects.filter(action="case.read"), "actor", "subject", "created_at"),
    }


def served(token):
    from django.contrib.auth import authenticate
    from django.test import Client

    from server.evaluations.models import Run
    from server.registry.models import Model

    client = Client(headers={"Authorization": f"Bearer {token}"})
    model, run = Model.objects.get(), Run.objects.get()
    routes = [f"models/{model.pk}/card", f"datasets/{model.dataset_id}", f"runs/{run.pk}/page"]
    return {
        "signs_in": authenticate(username="demo-lead", password=PASSWORD) is not None,
        "dataset": model.dataset.fingerprint,
        "routes": {route: client.get(f"/api/studies/demo/{route}").status_code for route in routes},
    }


def predicted():
    from ml.imaging.encode import encode_png
    from ml.imaging.synthetic import draw_tongue

    with tempfile.TemporaryDirectory() as photos, tempfile.TemporaryDirectory() as out:
        for seed in range(100, 106):
            pixels = draw_tongue(seed, WIDTH, HEIGHT).pixels
            Path(photos, f"{seed}.png").write_bytes(encode_png(pixels))
        glossa("predict", "demo", "body_color", photos, "--out", out)
        lines = Path(out, "predictions.csv").read_text("utf-8-sig").splitlines()
    return [line.split(",")[1] for line in lines[1:]]


if __name__ == "__main__":
    from server.config.bootstrap import prepare_data, start_django

    start_django()
    prepare_data()
    facts = stored() | served(Path(sys.argv[1]).read_text("ascii")) | {"predicted": predicted()}
    print(json.dumps(facts, indent=2))
