"""Erasure deletes what the cascade from a patient reaches. All else must be accounted for here.

A new table about a patient or a photo needs a CASCADE foreign key to one. If it names a stored
file, the column is called `stored`. Any other table goes below, once erasure deals with it.
"""

import re

from django.apps import apps
from django.db import models

from server.patients.models import Patient

SIGNING_IN = {"accounts", "auth", "contenttypes", "sessions"}
NOTHING_OF_A_PATIENT = """
    clicks.PromptDecoder devices.Calibration jobs.Worker patients.SplitBlock registry.Loop
    selection.Check selection.Ordering studies.Attribute studies.Criterion studies.Diagnosis
    studies.Invitation studies.Member studies.Question studies.Study operations.Tally
    backups.Backup backups.LedgerFolder
"""
IDS_ALONE = "audit.Event audit.Mention jobs.PendingFile registry.Model_sources withdrawal.Erasure"
FIGURES_OVER_MANY = """
    datasets.Dataset evaluations.Report evaluations.Run registry.Model registry.Scoring
    selection.Simulation
"""
ERASED_BY_NAME = """
    evaluations.Unit jobs.Job jobs.LogLine registry.Checkpoint registry.ModelFile
    registry.Pretraining labeling.Snapshot
"""
WRITE_TO_STORAGE = {
    "server/backups/restoring.py": "only the files that the restored rows name",
    "server/patients/forms.py": "ConsentForm.stored, by the cascade",
    "server/photos/storing.py": "every file that starts with the photo's key",
    "workers/checkpoints.py": "Checkpoint, by its dataset and its sources",
    "workers/context.py": "PendingFile, until a handler below records it",
    "workers/handlers/evaluate.py": "Unit",
    "workers/publishing.py": "Report, whose pictures and predictions are rows of their photos",
    "workers/handlers/pretrain.py": "Pretraining",
    "workers/handlers/train.py": "ModelFile",
}


def links(table):
    """The foreign keys that point at a table, hidden ones too."""
    fields = table._meta.get_fields(include_hidden=True)
    return [each for each in fields if each.auto_created and (each.one_to_many or each.one_to_one)]


def reached():
    found, waiting = set(), [Patient]
    while waiting:
        found.add(table := waiting.pop())
        cascades = {link.related_model for link in links(table) if link.on_delete is models.CASCADE}
        waiting += cascades - found
    return found


def test_erasure_knows_every_table():
    listed = f"{NOTHING_OF_A_PATIENT} {IDS_ALONE} {FIGURES_OVER_MANY} {ERASED_BY_NAME}".split()
    others = set(apps.get_models(include_auto_created=True)) - reached()
    labels = {table._meta.label for table in others if table._meta.app_label not in SIGNING_IN}
    assert labels == set(listed)


def test_no_row_that_stays_can_hold_up_an_erasure_or_keep_what_it_pointed_at():
    erased = reached()
    for table in erased:
        for link in links(table):
            assert link.related_model in erased, link
            assert link.on_delete is not models.PROTECT, link


def test_only_tables_that_erasure_looks_into_name_a_stored_file():
    naming = {table for table in apps.get_models() if hasattr(table, "stored")} - reached()
    assert {table._meta.label for table in naming} - set(ERASED_BY_NAME.split()) == {
        "evaluations.Report"
    }


def test_erasure_knows_every_place_that_stores_a_file(pytestconfig):
    root, writing = (
        pytestconfig.rootpath,
        re.compile(r"storage\.save\(|job\.store\b|FileField\(.*upload_to"),
    )
    sources = [*root.glob("server/**/*.py"), *root.glob("workers/**/*.py")]
    found = [path for path in sources if writing.search(path.read_text("utf-8"))]
    assert {path.relative_to(root).as_posix() for path in found} == set(WRITE_TO_STORAGE)
