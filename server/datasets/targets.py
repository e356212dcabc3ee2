"""What a model can learn to answer: a question, or a patient attribute taken as a choice."""

from collections.abc import Collection

from django.db.models import Exists, F, OuterRef, Q
from django.db.models.expressions import Combinable
from django.db.models.lookups import IsNull

from ml.answers import Kind
from ml.dataset.manifest import Split, Target
from ml.messages import Refusal
from ml.recipes.table import NEED_BOXES
from server.datasets.eligibility import criteria_of, is_eligible, text_of
from server.labeling.blinding import hidden_from
from server.labeling.models import Case
from server.patients.models import Purpose
from server.photos.models import PhotoQuerySet
from server.studies.models import Attribute, Member, Question, Study

Subject = Question | Attribute


def find_subject(study: Study, key: str) -> Subject:
    questions, attributes = study.questions.all(), study.attributes.all()
    if subject := questions.filter(key=key).first() or attributes.filter(key=key).first():
        return subject
    raise Refusal(
        'The study {study} has no question or attribute "{key}". Choose one of: {known}.',
        study=study.key,
        key=key,
        known=", ".join([*(q.key for q in questions), *(a.key for a in attributes)]),
    )


def kind_of(subject: Subject) -> Kind:
    return Kind(subject.kind) if isinstance(subject, Question) else Kind.CHOICE


def bounding_question(subject: Subject) -> Question | None:
    """An attribute is looked for within the study's first mask."""
    if isinstance(subject, Question):
        return subject.within
    return subject.study.questions.filter(kind=Kind.MASK, retired=False).first()


def drawn_beside(subject: Subject) -> list[Question]:
    """The masks and boxes that a way of making a choice may learn from as well."""
    if kind_of(subject) is not Kind.CHOICE:
        return []
    return list(subject.study.questions.filter(retired=False).exclude(kind=Kind.CHOICE))


def needed_by(subject: Subject, recipe: str | None) -> list[Question]:
    """The further questions from whose labels a recipe learns."""
    if recipe not in NEED_BOXES:
        return []
    return [question for question in drawn_beside(subject) if question.kind == Kind.BOXES][:1]


def as_target(question: Question) -> Target:
    options = tuple(option.key for option in question.options)
    return Target(question.key, Kind(question.kind), options, question.ordered, question.within_key)


def labeled_photos(subject: Subject) -> PhotoQuerySet:
    """The photos that a model may learn from now."""
    photos = learnable(subject.study)
    if isinstance(subject, Question):
        return photos.filter(cases__question=subject, cases__label__isnull=False)
    return photos.filter(IsNull(option_of(subject), False))


def held_photos(subject: Subject, sparse: Collection[Question] = ()) -> PhotoQuerySet:
    """The labeled photos, and those that have a label only for a `sparse` question."""
    labeled = labeled_photos(subject)
    if not sparse:
        return labeled
    return learnable(subject.study).filter(Q(pk__in=labeled.values("pk")) | teaches(sparse))


def teaches(questions: Collection[Question]) -> Q:
    """The condition that a photo is no test photo, and has a final label for one of these."""
    final = Case.objects.filter(photo=OuterRef("pk"), question__in=questions, label__isnull=False)
    return Q(Exists(final)) & ~Q(patient__split=Split.TEST)


def pretraining_photos(study: Study) -> PhotoQuerySet:
    """The photos that pretraining may learn from now, labeled or not."""
    return learnable(study).exclude(patient__split=Split.TEST)


def learnable(study: Study) -> PhotoQuerySet:
    """The photos of eligible patients who consent to training, but for those withheld."""
    eligible = is_eligible(criteria_of(study), "patient__")
    return study.photos.consented_to(Purpose.TRAIN).filter(eligible)


def option_of(subject: Subject) -> Combinable:
    """The label of one of `labeled_photos`, where it is a choice."""
    if isinstance(subject, Question):
        return F("cases__label__choice")
    return text_of(subject.key, "patient__")


def is_blind(viewer: Member | None, subject: Subject | None = None) -> bool:
    """Whether some of the subject's labels are hidden from the viewer, or without one, any."""
    if viewer is None or not viewer.blind_as:
        return False
    cases = subject.cases if isinstance(subject, Question) else viewer.study.cases
    return cases.filter(hidden_from(viewer)).exists()
