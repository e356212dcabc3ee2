"""A study's criteria and diagnoses, applied to its patients by the database."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Case, Count, FloatField, OuterRef, Q, TextField, Value, When, lookups
from django.db.models.expressions import Func
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, NullIf

from server.labeling.blinding import has_hidden_case
from server.patients.models import Patient, PatientQuerySet
from server.studies.models import Criterion, Diagnosis, Member, Study

_BOUNDS = {
    "at_least": lookups.GreaterThanOrEqual,
    "above": lookups.GreaterThan,
    "at_most": lookups.LessThanOrEqual,
    "below": lookups.LessThan,
}


@dataclass(frozen=True, slots=True)
class Tally:
    """Of the patients whom the earlier criteria let through: how many one criterion excludes by
    their value, and how many have no value."""

    by_value: int
    missing: int


@dataclass(frozen=True, slots=True)
class Contradiction:
    """`values` are the recorded ones among those that define the diagnosis."""

    patient: int
    code: str
    attribute: str
    recorded: str
    values: dict[str, float]
    reaches_threshold: bool


def criteria_of(study: Study) -> list[Criterion]:
    return list(study.criteria.select_related("attribute"))


def is_eligible(criteria: Iterable[Criterion], path: str = "") -> Q:
    """The condition that the patient at `path`, such as "patient__", passes every criterion."""
    return Q(*(_passes(criterion, path) for criterion in criteria))


def tally(criteria: Iterable[Criterion], patients: PatientQuerySet) -> list[Tally]:
    """A patient counts under the first criterion that excludes them, so the counts add up."""
    tallies = []
    for criterion in criteria:
        missing, passes = lacks(criterion.attribute_key), _passes(criterion)
        counts = patients.aggregate(
            by_value=Count("pk", filter=~missing & ~passes), missing=Count("pk", filter=missing)
        )
        tallies.append(Tally(**counts))
        patients = patients.filter(passes)
    return tallies


def with_shown_attributes(study: Study, viewer: Member | None) -> PatientQuerySet:
    return study.patients.exclude(has_hidden_case(viewer, photo__patient=OuterRef("pk")))


def contradicted(diagnosis: Diagnosis, patients: PatientQuerySet) -> PatientQuerySet:
    """Those recorded as healthy with a value at a threshold, or as ill with all values below."""
    measured, high = Q(), Q()
    for key, threshold in diagnosis.thresholds.items():
        measured |= ~lacks(key)
        value = _number(diagnosis.study_id, key)
        high |= ~lacks(key) & Q(lookups.GreaterThanOrEqual(value, threshold))
    ill = Q(lookups.Exact(text_of(diagnosis.attribute_key), Value(diagnosis.positive)))
    recorded = patients.exclude(lacks(diagnosis.attribute_key))
    return recorded.filter((~ill & high) | (ill & measured & ~high)).order_by("pk")


def contradiction(diagnosis: Diagnosis, patient: Patient) -> Contradiction:
    """`patient` is one of `contradicted`."""
    known = patient.attributes
    recorded = known[diagnosis.attribute_key]
    values = {key: known[key] for key in diagnosis.thresholds if key in known}
    is_high = recorded != diagnosis.positive
    return Contradiction(
        patient.pk, patient.code, diagnosis.attribute_key, recorded, values, is_high
    )


def text_of(key: str, path: str = "") -> Func:
    """An attribute of the patient at `path`. Null where it is missing or empty."""
    stored = Cast(KeyTextTransform(key, f"{path}attributes"), TextField())
    return NullIf(stored, Value(""), output_field=TextField())


def _number(study_id: int, key: str, path: str = "") -> Case:
    # In another study the key may hold text, which PostgreSQL would refuse to cast.
    number = Cast(KeyTextTransform(key, f"{path}attributes"), FloatField())
    return Case(When(Q(**{f"{path}study": study_id}), then=number))


def lacks(key: str, path: str = "") -> Q:
    return Q(lookups.IsNull(text_of(key, path), True))


def _passes(criterion: Criterion, path: str = "") -> Q:
    """True or false, and never SQL's unknown, so that it can be negated."""
    key = criterion.attribute_key
    holds = Q()
    for option in criterion.one_of:
        holds |= Q(lookups.Exact(text_of(key, path), Value(option)))
    for name, compare in _BOUNDS.items():
        if (bound := getattr(criterion, name)) is not None:
            holds &= Q(compare(_number(criterion.study_id, key, path), bound))
    by_value = holds if criterion.kind == Criterion.Kind.INCLUDE else ~holds
    missing = lacks(key, path)
    keeps_missing = criterion.if_missing == Criterion.IfMissing.KEEP
    return missing | by_value if keeps_missing else ~missing & by_value
