"""Making a study, and adding to what it asks and records."""

import re
from typing import Any

from django.db import IntegrityError, transaction

from ml.answers import Kind
from ml.messages import Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.studies.criteria import remove_criterion, remove_diagnosis, set_criterion, set_diagnosis
from server.studies.files import StudyFile
from server.studies.members import add_roles
from server.studies.models import STAFF, Attribute, Question, Study


def find_study(key: str) -> Study:
    if study := Study.objects.filter(key=key).first():
        return study
    known = ", ".join(Study.objects.order_by("key").values_list("key", flat=True)) or "-"
    raise Refusal('There is no study "{key}". Studies here: {known}.', key=key, known=known)


def find_question(study: Study, key: str) -> Question:
    if question := study.questions.filter(key=key).first():
        return question
    raise Refusal(
        'The study {study} has no question "{key}". Its questions: {known}.',
        study=study.key,
        key=key,
        known=", ".join(study.questions.values_list("key", flat=True)),
    )


@transaction.atomic
def create_study(
    key: str, file: StudyFile, by: User | None, *, title: str = "", synthetic: bool = False
) -> Study:
    """Its maker gets every role but the reading ones. Without a maker, the administrators do."""
    if not re.fullmatch(r"\w[\w-]{0,49}", key):
        raise Refusal(
            '"{key}" cannot name a study. Use up to 50 letters, digits, "_" and "-".', key=key
        )
    try:
        study = Study.objects.create(key=key, title=title or file.title or key, synthetic=synthetic)
    except IntegrityError:
        raise Refusal('There is a study "{key}" already. Choose another name.', key=key) from None
    try:
        # A question may name a mask that stands further down in the file.
        questions = [define_question(study, {**q, "within_key": None}) for q in file.questions]
        for question, values in zip(questions, file.questions, strict=True):
            assign_settings(question, values)
            question.save()
        for values in file.attributes:
            define_attribute(study, values)
    except Refusal as refusal:
        raise Refusal("{name}: {why}", name=file.name, why=refusal.message) from None
    adopt_eligibility(study, file, by)
    for lead in [by] if by else User.objects.filter(is_superuser=True):
        add_roles(study, lead, STAFF, by)
    audit(study.pk, by, "study.create")
    return study


@transaction.atomic
def adopt_eligibility(study: Study, file: StudyFile, by: User | None) -> None:
    """Replace the study's criteria and diagnoses with the file's."""
    study.lock()
    for criterion in study.criteria.all():
        remove_criterion(criterion, by)
    for diagnosis in study.diagnoses.all():
        remove_diagnosis(diagnosis, by)
    try:
        for values in file.criteria:
            set_criterion(study, values, by)
        for values in file.diagnoses:
            set_diagnosis(study, values, by)
    except Refusal as refusal:
        raise Refusal("{name}: {why}", name=file.name, why=refusal.message) from None


@transaction.atomic
def retitle(study: Study, title: str, by: User | None) -> None:
    study.title = title
    study.save(update_fields=["title"])
    audit(study.pk, by, "study.retitle")


@transaction.atomic
def define_question(study: Study, values: dict[str, Any]) -> Question:
    """Store a `QuestionSerializer`'s values. `labeling.questions` also asks it of the photos."""
    _claim_key(study, values["key"])
    question = Question(study=study)
    assign_settings(question, values)
    question.save()
    return question


def assign_settings(question: Question, values: dict[str, Any]) -> None:
    """Put a `QuestionSerializer`'s values on a question, without saving it."""
    for name, value in values.items():
        if name != "within_key":
            setattr(question, name, value)
    question.within = _bounding_mask(question, key) if (key := values["within_key"]) else None


@transaction.atomic
def define_attribute(study: Study, values: dict[str, Any]) -> Attribute:
    """Store an `AttributeSerializer`'s values."""
    _claim_key(study, values["key"])
    return Attribute.objects.create(study=study, **values)


def _claim_key(study: Study, key: str) -> None:
    study.lock()
    if any(taken.filter(key__iexact=key).exists() for taken in (study.questions, study.attributes)):
        raise Refusal('"{key}" names a question or an attribute already.', key=key)


def _bounding_mask(question: Question, key: str) -> Question:
    masks = question.study.questions.filter(kind=Kind.MASK).exclude(key=question.key)
    mask = masks.filter(key=key).first()
    if mask is None:
        raise Refusal(
            '{question}.within: "{key}" is not another mask question of this study.',
            question=question.key,
            key=key,
        )
    outer: Question | None = mask
    while outer := outer and outer.within:
        if outer.key == question.key:
            raise Refusal(
                '{question}.within: "{key}" lies within {question} itself.',
                question=question.key,
                key=key,
            )
    return mask
