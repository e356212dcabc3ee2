"""Who may take part, and which values define a diagnosis: as written, and as stored."""

from typing import Any

from django.db import transaction
from rest_framework import serializers

from ml.messages import Message, Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.studies.definition import (
    MOST_OPTIONS,
    BoundedField,
    KeyField,
    Named,
    OneOfField,
    Strict,
    fault,
)
from server.studies.models import Attribute, Criterion, Diagnosis, Study

MOST_CRITERIA = 50
MOST_THRESHOLDS = 10
BOUNDS = ("at_least", "above", "at_most", "below")


def _number(**options: Any) -> BoundedField:
    return BoundedField(-1e15, 1e15, **options)


class CriterionSerializer(Named):
    """It holds for a patient whose value is in `one_of`, or else within all of the bounds."""

    key = KeyField()
    kind = OneOfField(Criterion.Kind.values)
    attribute = serializers.CharField(source="attribute_key")
    one_of = serializers.ListField(
        child=serializers.CharField(max_length=200), max_length=MOST_OPTIONS, default=list
    )
    at_least = _number(allow_null=True, default=None)
    above = _number(allow_null=True, default=None)
    at_most = _number(allow_null=True, default=None)
    below = _number(allow_null=True, default=None)
    if_missing = OneOfField(
        Criterion.IfMissing.values,
        required=False,
        help_text="What becomes of a patient without a value. By default an inclusion criterion "
        "excludes them, and an exclusion criterion keeps them.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        lows, highs = (
            [attrs[name] for name in names if attrs[name] is not None]
            for names in (BOUNDS[:2], BOUNDS[2:])
        )
        if bool(attrs["one_of"]) == bool(lows or highs) or len(lows) > 1 or len(highs) > 1:
            raise fault(
                "one_of",
                Message(
                    'Give either "one_of", or a range: "at_least" or "above", and "at_most" or '
                    '"below". One end is enough.'
                ),
            )
        closed = attrs["at_least"] is not None and attrs["at_most"] is not None
        if lows and highs and (lows[0] > highs[0] or (lows == highs and not closed)):
            raise fault("at_most", Message("No number lies in this range. Check its two ends."))
        includes = attrs["kind"] == Criterion.Kind.INCLUDE
        usual = Criterion.IfMissing.EXCLUDE if includes else Criterion.IfMissing.KEEP
        return super().validate({"if_missing": usual, **attrs})


class DiagnosisSerializer(Strict):
    key = serializers.CharField(
        source="attribute_key", help_text="The choice attribute that records the diagnosis."
    )
    positive = serializers.CharField(help_text="Its option for having the disease.")
    thresholds = serializers.DictField(
        child=_number(),
        allow_empty=False,
        help_text="By number attribute. A value at or above any of them defines the disease.",
    )


@transaction.atomic
def set_criterion(study: Study, values: dict[str, Any], by: User | None) -> Criterion:
    """Store a `CriterionSerializer`'s values, in place of any criterion with the same key."""
    study.lock()
    settings = dict(values)
    key, attribute = settings.pop("key"), _attribute(study, settings.pop("attribute_key"))
    if study.criteria.exclude(key=key).count() >= MOST_CRITERIA:
        raise Refusal("A study has at most {most} criteria.", most=MOST_CRITERIA)
    criterion, _ = study.criteria.update_or_create(
        key=key, defaults=settings | {"attribute": attribute}
    )
    check_criterion(criterion)
    audit(study.pk, by, "criterion.set", criterion=key)
    return criterion


@transaction.atomic
def add_criterion(study: Study, values: dict[str, Any], by: User | None) -> Criterion:
    study.lock()
    if study.criteria.filter(key=values["key"]).exists():
        raise Refusal('There is a criterion "{key}" already.', key=values["key"])
    return set_criterion(study, values, by)


@transaction.atomic
def remove_criterion(criterion: Criterion, by: User | None) -> None:
    criterion.delete()
    audit(criterion.study_id, by, "criterion.remove", criterion=criterion.key)


@transaction.atomic
def set_diagnosis(study: Study, values: dict[str, Any], by: User | None) -> Diagnosis:
    """Store a `DiagnosisSerializer`'s values."""
    study.lock()
    settings = dict(values)
    attribute = _attribute(study, settings.pop("attribute_key"))
    diagnosis, _ = study.diagnoses.update_or_create(attribute=attribute, defaults=settings)
    check_diagnosis(diagnosis)
    audit(study.pk, by, "diagnosis.set", attribute=attribute.key)
    return diagnosis


@transaction.atomic
def remove_diagnosis(diagnosis: Diagnosis, by: User | None) -> None:
    diagnosis.delete()
    audit(diagnosis.study_id, by, "diagnosis.remove", attribute=diagnosis.attribute_key)


def check_criterion(criterion: Criterion) -> None:
    """Refuse one that does not fit its attribute."""
    attribute = criterion.attribute
    if (attribute.type == Attribute.Type.NUMBER) == bool(criterion.one_of):
        raise Refusal(
            'The criterion {criterion} does not fit the attribute "{key}". A number takes a '
            'range, and a choice or a text takes "one_of".',
            criterion=criterion.key,
            key=attribute.key,
        )
    if attribute.type == Attribute.Type.CHOICE:
        for option in criterion.one_of:
            _check_option(attribute, option, criterion.key)


def check_diagnosis(diagnosis: Diagnosis) -> None:
    key = diagnosis.attribute_key
    _check_option(diagnosis.attribute, diagnosis.positive, key)
    if len(diagnosis.thresholds) > MOST_THRESHOLDS:
        raise Refusal("A diagnosis has at most {most} thresholds.", most=MOST_THRESHOLDS)
    for measure in diagnosis.thresholds:
        if _attribute(diagnosis.study, measure).type != Attribute.Type.NUMBER:
            raise Refusal(
                'The diagnosis {diagnosis} has a threshold for "{key}", which must therefore be '
                "a number attribute.",
                diagnosis=key,
                key=measure,
            )


def _check_option(attribute: Attribute, option: str, user: str) -> None:
    options = [each.key for each in attribute.options]
    if option not in options:
        raise Refusal(
            'The rule {rule} names "{option}", which must therefore be an option of the choice '
            'attribute "{key}". Its options: {options}.',
            rule=user,
            option=option,
            key=attribute.key,
            options=", ".join(options) or "-",
        )


def _attribute(study: Study, key: str) -> Attribute:
    if attribute := study.attributes.filter(key=key).first():
        return attribute
    raise Refusal(
        'The study has no attribute "{key}". Its attributes: {known}.',
        key=key,
        known=", ".join(study.attributes.values_list("key", flat=True)) or "-",
    )
