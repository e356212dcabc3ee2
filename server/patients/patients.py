"""Enrolling patients, and keeping their code, site and attributes."""

import math
import re
from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet

from ml.dataset.manifest import Split
from ml.messages import Message, Refusal, titled
from server.accounts.models import User
from server.audit.models import audit
from server.config.prepared import prepared
from server.config.statements import insert
from server.patients.models import Patient
from server.patients.splits import draw_split
from server.studies.models import Attribute, Study

Value = str | float
LONGEST_CODE = 255
LONGEST_SITE = 100
LONGEST_TEXT = 2000
# Not `str.isprintable`, which also refuses the spaces of Chinese keyboards and macOS.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@transaction.atomic
def enroll(
    study: Study,
    code: str,
    by: User | None,
    *,
    attributes: Mapping[str, Value | None] | None = None,
    site: str = "",
    external: bool = False,
    named_after_photo: bool = False,
    split: Split | None = None,
) -> Patient:
    """Add a patient and draw their split, unless `split` is set by a photo that they bring.

    Those of an external site are all test patients.
    """
    check_site(site)
    if external and not site:
        raise Refusal("An external patient needs the name of their site.")
    study.lock()
    _check_unused(study, code)
    patient = Patient(
        study=study,
        code=code,
        named_after_photo=named_after_photo,
        attributes=_merged(study, {}, attributes or {}),
        site=site,
        external=external,
        split=Split.TEST if external else split or draw_split(study),
    )
    insert(patient)
    audit(study.pk, by, "patient.enroll", patient=patient.pk)
    return patient


def locked(patient: Patient) -> Patient:
    """As stored now, and held until the transaction ends."""
    for stored in _locked(patient.pk):
        return stored
    raise Patient.DoesNotExist


@prepared
def _locked(patient: int) -> QuerySet[Patient]:
    return Patient.objects.select_for_update(no_key=True).filter(pk=patient)


@transaction.atomic
def set_attributes(patient: Patient, changes: Mapping[str, Value | None], by: User | None) -> bool:
    """Change the named attributes, where None clears one. False when nothing differs."""
    stored = locked(patient).attributes
    patient.attributes = _merged(patient.study, stored, changes)
    if patient.attributes == stored:
        return False
    patient.save(update_fields=["attributes"])
    audit(patient.study_id, by, "patient.change", patient=patient.pk, attributes=sorted(changes))
    return True


@transaction.atomic
def set_code(patient: Patient, code: str, by: User | None) -> bool:
    """Correct a code. False when it is that already."""
    patient.study.lock()
    if code == patient.code:
        return False
    _check_unused(patient.study, code)
    patient.code = code
    patient.save(update_fields=["code"])
    audit(patient.study_id, by, "patient.change", patient=patient.pk, code=True)
    return True


@transaction.atomic
def set_site(patient: Patient, site: str, by: User | None) -> bool:
    """Correct a site. The split stays, so only a test patient can join an external site."""
    check_site(site)
    patient.study.lock()
    stored = locked(patient)
    patient.site, patient.split = stored.site, stored.split
    if site == patient.site:
        return False
    patient.external = patient.split == Split.TEST and is_external(patient.study, site)
    patient.site = site
    patient.save(update_fields=["site", "external"])
    audit(patient.study_id, by, "patient.change", patient=patient.pk, site=True)
    return True


@transaction.atomic
def correct(
    patient: Patient, by: User | None, *, code: str | None = None, site: str | None = None
) -> list[Message]:
    """Change code and site, both or neither. Gives what the person should know of the result."""
    if code is not None:
        set_code(patient, code, by)
    moved = site is not None and set_site(patient, site, by)
    if not (moved and not patient.external and is_external(patient.study, patient.site)):
        return []
    note = Message(
        '"{site}" is an external site, but a patient never moves back to test. Scores on that site '
        "are marked, because models may have seen this patient.",
        site=patient.site,
    )
    return [note]


def is_external(study: Study, site: str) -> bool:
    return bool(site and _of_external_site(study.pk, site))


@prepared
def _of_external_site(study: int, site: str) -> QuerySet[Patient, int]:
    patients = Patient.objects.filter(study=study, site=site, external=True)
    return patients.values_list("pk", flat=True)[:1]


def find_patient(study: Study, code: str) -> Patient | None:
    """The patient who has this code, or had it before a merge: tables go on using it."""
    for patient in _with_code(study.pk, code) or _with_former_code(study.pk, code):
        patient.study = study
        return patient
    return None


@prepared
def _with_code(study: int, code: str) -> QuerySet[Patient]:
    return Patient.objects.filter(study=study, code=code)


@prepared
def _with_former_code(study: int, code: str) -> QuerySet[Patient]:
    # As a join, SQLite would go through all of the study's patients.
    merged = Patient.objects.filter(mergers__former_code=code).values("pk")
    return Patient.objects.filter(study=study, pk__in=merged)


def check_code(code: str) -> None:
    if not 0 < len(code) <= LONGEST_CODE or _CONTROL_CHARACTER.search(code):
        raise Refusal(
            "A patient's code needs 1 to {most} characters on one line.", most=LONGEST_CODE
        )


def check_site(site: str) -> None:
    if len(site) > LONGEST_SITE:
        raise Refusal("A site's name holds at most {most} characters.", most=LONGEST_SITE)


def _check_unused(study: Study, code: str) -> None:
    check_code(code)
    if find_patient(study, code):
        raise Refusal('There is a patient "{code}" already.', code=code)


def _merged(
    study: Study, stored: Mapping[str, Value], changes: Mapping[str, Value | None]
) -> dict[str, Value]:
    defined = {attribute.key: attribute for attribute in _attributes(study.pk)} if changes else {}
    for key, value in changes.items():
        if key not in defined:
            raise Refusal(
                'The study has no attribute "{key}". Its attributes: {known}.',
                key=key,
                known=", ".join(defined) or "-",
            )
        if value is not None:
            check_value(defined[key], value)
    return {key: value for key, value in {**stored, **changes}.items() if value is not None}


@prepared
def _attributes(study: int) -> QuerySet[Attribute]:
    return Attribute.objects.filter(study=study)


def check_value(attribute: Attribute, value: object) -> None:
    if attribute.type == Attribute.Type.NUMBER:
        if type(value) not in (int, float) or not -math.inf < value < math.inf:  # type: ignore[operator]
            raise Refusal(
                '{key}: "{value}" is not a number.', key=titled(attribute.key), value=str(value)
            )
    elif attribute.type == Attribute.Type.CHOICE:
        options = [option.key for option in attribute.options]
        if value not in options:
            raise Refusal(
                '{key}: "{value}" is not one of its options: {options}.',
                key=attribute.key,
                value=str(value),
                options=", ".join(options),
            )
    elif not isinstance(value, str) or len(value) > LONGEST_TEXT or "\0" in value:
        raise Refusal(
            "{key} takes text of at most {most} characters.",
            key=titled(attribute.key),
            most=LONGEST_TEXT,
        )
