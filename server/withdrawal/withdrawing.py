"""Recording what patients said, and acting at once on a withdrawal."""

import re
from collections.abc import Collection

from django.db import transaction

from ml.messages import Refusal
from server.accounts.models import User
from server.labeling.models import Proposal
from server.labeling.proposals import withdraw
from server.patients.consent import Statement, record_consent
from server.patients.models import Patient
from server.patients.patients import find_patient
from server.registry.checkpoints import discard_stale_checkpoints
from server.registry.live import retire_lapsed
from server.studies.models import Study
from server.withdrawal.impact import descendants


def id_in(name: str) -> int | None:
    """Where a code is hidden or erased, a patient goes by their id, as in "#12"."""
    return int(name[1:]) if re.fullmatch(r"#[0-9]{1,18}", name) else None


def patient_named(study: Study, name: str) -> Patient:
    if patient := find_patient(study, name) or study.patients.filter(pk=id_in(name) or 0).first():
        return patient
    raise Refusal(
        'The study {study} has no patient "{name}". Check the code: 007 is not 7.',
        study=study.key,
        name=name,
    )


def record_statement(
    study: Study, patients: Collection[Patient], statement: Statement, by: User | None
) -> int:
    """Counts the patients for whom it was news.

    Queues, pictures, jobs and exports ask the consent gate themselves. Only what a model has
    proposed already must be taken back.
    """
    with transaction.atomic():
        in_order = sorted(patients, key=lambda patient: patient.pk)
        recorded = sum(record_consent(patient, statement, by) for patient in in_order)
    retire_lapsed(study)
    if not statement.given:
        discard_stale_checkpoints()
    # An older model's proposals stay until its successor, which may be clean, has replaced them.
    if lapsed := list(descendants(patients).lapsed().values_list("pk", flat=True)):
        with transaction.atomic():
            study.lock()
            withdraw(Proposal.objects.filter(model_id__in=lapsed))
    return recorded
