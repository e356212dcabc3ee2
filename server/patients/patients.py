"""Enrolling patients, and keeping their attributes."""

import math
import re
from collections.abc import Mapping

from django.db import transaction

from ml.messages import Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.patients.models import Patient, Split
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
) -> Patient:
    """Add a patient and draw their split. Those of an external site are all test patients."""
    if not 0 < len(code) <= LONGEST_CODE or _CONTROL_CHARACTER.search(code):
        raise Refusal(
            "A patient's code needs 1 to {most} characters on one line.", most=LONGEST_CODE
        )
    if len(site) > LONGEST_SITE:
        raise Refusal("A site's name holds at most {most} characters.", most=LONGEST_SITE)
    if external and not site:
        raise Refusal("An external patient needs the name of their site.")
    study.lock()
    if study.patients.filter(code=code).exists():
        raise Refusal('There is a patient "{code}" already.', code=code)
    patient = study.patients.create(
        code=code,
        named_after_photo=named_after_photo,
        attributes=_merged(study, {}, attributes or {}),
        site=site,
        external=external,
        split=Split.TEST if external else draw_split(study),
    )
    audit(study.pk, by, "patient.enroll", patient=patient.pk)
    return patient


@transaction.atomic
def set_attributes(patient: Patient, changes: Mapping[str, Value | None], by: User | None) -> bool:
    """Change the named attributes, where None clears one. False when nothing differs."""
    stored = Patient.objects.select_for_update(no_key=True).get(pk=patient.pk).attributes
    patient.attributes = _merged(patient.study, stored, changes)
    if patient.attributes == stored:
        return False
    patient.save(update_fields=["attributes"])
    audit(patient.study_id, by, "patient.change", patient=patient.pk, attributes=sorted(changes))
    return True


def _merged(
    study: Study, stored: Mapping[str, Value], changes: Mapping[str, Value | None]
) -> dict[str, Value]:
    defined = {attribute.key: attribute for attribute in study.attributes.all()} if changes else {}
    for key, value in changes.items():
        if key not in defined:
            raise Refusal(
                'The study has no attribute "{key}". Its attributes: {known}.',
                key=key,
                known=", ".join(defined) or "-",
            )
        if value is not None:
            _check(defined[key], value)
    return {key: value for key, value in {**stored, **changes}.items() if value is not None}


def _check(attribute: Attribute, value: object) -> None:
    if attribute.type == Attribute.Type.NUMBER:
        if type(value) not in (int, float) or not -math.inf < value < math.inf:  # type: ignore[operator]
            raise Refusal('{key}: "{value}" is not a number.', key=attribute.key, value=str(value))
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
            "{key} takes text of at most {most} characters.", key=attribute.key, most=LONGEST_TEXT
        )
