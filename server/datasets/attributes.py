"""Changing an attribute, on which patients' values, criteria and datasets may rest."""

from typing import Any

from django.db import transaction

from ml.messages import Refusal, titled
from server.audit.models import audit
from server.datasets.eligibility import criteria_of
from server.datasets.targets import is_blind
from server.patients.patients import check_value
from server.studies.criteria import check_criterion, check_diagnosis
from server.studies.models import Attribute, Member


@transaction.atomic
def revise_attribute(attribute: Attribute, values: dict[str, Any], by: Member) -> Attribute:
    """Apply an `AttributeSerializer`'s values, if every recorded value still fits."""
    study = attribute.study
    study.lock()
    attribute.refresh_from_db()
    if values["key"] != attribute.key:
        raise Refusal("An attribute keeps its key. Add another, and import its values.")
    revised = Attribute(pk=attribute.pk, study=study, **values)
    removed = {o.key for o in attribute.options} - {o.key for o in revised.options}
    if removed or revised.type != attribute.type:
        for value in _recorded_values(attribute, by):
            try:
                check_value(revised, value)
            except Refusal as refusal:
                raise Refusal(
                    "A patient's value would no longer fit. {why} Correct the value first, or "
                    "retire the option instead of removing it.",
                    why=refusal.message,
                ) from None
    revised.save()
    for criterion in criteria_of(study):
        check_criterion(criterion)
    for diagnosis in study.diagnoses.all():
        check_diagnosis(diagnosis)
    audit(study.pk, by.user, "attribute.change", attribute=attribute.key)
    return revised


@transaction.atomic
def remove_attribute(attribute: Attribute, by: Member) -> None:
    study, key = attribute.study, attribute.key
    study.lock()
    if _recorded_values(attribute, by) or study.datasets.filter(target=key).exists():
        raise Refusal('Patients or datasets have values for "{key}", so it stays.', key=titled(key))
    if attribute.criteria.exists() or any(
        key in {each.attribute_key, *each.thresholds} for each in study.diagnoses.all()
    ):
        raise Refusal(
            'A criterion or a diagnosis uses "{key}". Remove that first.', key=titled(key)
        )
    attribute.delete()
    audit(study.pk, by.user, "attribute.remove", attribute=key)


def _recorded_values(attribute: Attribute, viewer: Member) -> set[str | float]:
    if is_blind(viewer, attribute):
        # Trying one change after another would tell which values the patients have.
        raise Refusal(
            "You may still read photos of this study, so you can only rename an attribute, and "
            "add or retire its options."
        )
    stored = attribute.study.patients.filter(attributes__has_key=attribute.key)
    return {each[attribute.key] for each in stored.values_list("attributes", flat=True).iterator()}
