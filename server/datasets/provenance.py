"""What a paper must say of a dataset: who was left out and why, and where its labels came from."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from django.db.models import Case as Switch
from django.db.models import Count, Exists, OuterRef, Q, Value, When
from django.db.models.lookups import IsNull
from django.utils import translation

from ml.dataset.provenance import Labeling, LeftOut, Provenance
from ml.messages import Message, term
from server.datasets.census import Census, Flow
from server.datasets.eligibility import criteria_of, is_eligible, lacks, tally
from server.datasets.models import Dataset
from server.datasets.targets import Subject, held_photos, is_blind, learnable, option_of, teaches
from server.labeling.models import Adjudication, Reading, Status
from server.patients.models import Purpose, consents
from server.photos.models import Photo, PhotoQuerySet
from server.studies.models import Attribute, Criterion, Member, Question, Study

NO_CONSENT = Message("Without consent to train")
NOT_ELIGIBLE = Message("Not eligible")
NOT_FINAL = Message("Without a final label")

_Reason = tuple[Message, Q | Exists]


def provenance_of(
    subject: Subject, questions: Iterable[Question], sparse: Collection[Question] = ()
) -> Provenance:
    """As things stand now. The readers' agreement takes long, and is left to whoever needs it."""
    held = held_photos(subject, sparse)
    labeling = {question.key: _labeling(question, held) for question in questions}
    return Provenance(_flow(subject, sparse), labeling, names_of(subject.study))


def names_of(study: Study) -> dict[str, dict[str, str]]:
    names = {f"criterion:{one.key}": {"en": one.en, "zh": one.zh} for one in study.criteria.all()}
    things: list[Subject] = [*study.questions.all(), *study.attributes.all()]
    for thing in things:
        names[thing.key] = {"en": thing.en, "zh": thing.zh}
        names |= {f"{thing.key}.{one.key}": {"en": one.en, "zh": one.zh} for one in thing.options}
    return names


def sayer(provenance: Provenance, *first: str) -> Callable[[Message], str]:
    """Like `say`, but it also knows the study's own names. Those of the `first` keys win."""
    glossary = provenance.glossary(translation.get_language(), *first)
    return lambda message: message.render(
        lambda template: glossary.get(template) or translation.gettext(template)
    )


def left_out(dataset: Dataset, viewer: Member | None) -> list[tuple[str, int]]:
    """Patients by reason, in the active language."""
    provenance = dataset.manifest.provenance
    lines = [(each.reason, each.patients) for each in provenance.left_out]
    if is_blind(viewer):
        lines = roughly_left_out(Census.from_json(dataset.census).flow)
    say = sayer(provenance)
    return [(say(reason), patients) for reason, patients in lines]


def roughly_left_out(flow: Flow) -> list[tuple[Message, int]]:
    """With no count of disputes or of an attribute's values, so fit for those who still read."""
    ineligible = [(NOT_ELIGIBLE, flow.ineligible)] if flow.ineligible else []
    return [(NO_CONSENT, flow.no_consent), *ineligible, (NOT_FINAL, flow.not_final)]


def _flow(subject: Subject, sparse: Collection[Question]) -> tuple[LeftOut, ...]:
    """A photo counts under the first reason that fits it, and a patient with their last photo."""
    study = subject.study
    always = [(NO_CONSENT, ~consents(Purpose.TRAIN, "patient__")), *_unmet_criteria(study)]
    kept = teaches(sparse) if sparse else Q()
    reasons = [
        *always,
        (Message("Excluded by the coordinator, or held back as a duplicate"), Q(withheld=True)),
        *((reason, Q(applies) & ~kept) for reason, applies in _unlabeled(subject)),
    ]
    first_reason = Switch(
        *(When(applies, then=Value(place)) for place, (_, applies) in enumerate(reasons)),
        default=Value(len(reasons)),
    )
    photos: Counter[int] = Counter()
    furthest: dict[int, int] = {}
    for patient, place in study.photos.values_list("patient", first_reason).iterator():
        photos[place] += 1
        furthest[patient] = max(place, furthest.get(patient, 0))
    patients = Counter(furthest.values())
    unseen = study.patients.count() - len(furthest)
    return (
        *([LeftOut(Message("Without a photo"), unseen, 0)] if unseen > 0 else []),
        *(
            LeftOut(reason, patients[place], photos[place])
            for place, (reason, _) in enumerate(reasons)
            if photos[place] or place < len(always)
        ),
    )


def _unmet_criteria(study: Study) -> Iterator[_Reason]:
    criteria = criteria_of(study)
    # Given the study too, SQLite would go through its photos for each patient.
    seen = study.patients.filter(Exists(Photo.objects.filter(patient=OuterRef("pk"))))
    tallies = tally(criteria, seen.consented_to(Purpose.TRAIN))
    for criterion, counted in zip(criteria, tallies, strict=True):
        name = term(criterion.en)
        if criterion.kind == Criterion.Kind.INCLUDE:
            reason = Message("Inclusion criterion not met: {name}", name=name)
        else:
            reason = Message("Exclusion criterion met: {name}", name=name)
        if counted.missing and criterion.if_missing == Criterion.IfMissing.KEEP:
            reason = Message(
                "{reason} (kept without a value: {count})", reason=reason, count=counted.missing
            )
        elif counted.missing:
            unknown = Message("No value for the criterion: {name}", name=name)
            yield unknown, lacks(criterion.attribute_key, "patient__")
        yield reason, ~is_eligible([criterion], "patient__")


def _unlabeled(subject: Subject) -> list[_Reason]:
    if isinstance(subject, Attribute):
        unknown = Message("No value for {name}", name=term(subject.en))
        return [(unknown, Q(IsNull(option_of(subject), True)))]
    cases = subject.cases.filter(photo=OuterRef("pk"))
    reasons = [
        (NOT_FINAL, [Status.PENDING, Status.IN_REVIEW]),
        (Message("Not assessable"), [Status.NOT_ASSESSABLE]),
        (Message("Excluded by an adjudicator"), [Status.EXCLUDED]),
        (Message("Disputed"), [Status.DISPUTED]),
    ]
    return [(reason, Exists(cases.filter(status__in=statuses))) for reason, statuses in reasons]


def _labeling(question: Question, held: PhotoQuerySet) -> Labeling:
    """Readings that came in a file count as imported: nobody knows whether they were blind."""
    brought = Reading.objects.voting().filter(seat__case=OuterRef("pk"), imported=True)
    rulings = [Adjudication.Action.PICK, Adjudication.Action.EDIT]
    source = Switch(
        When(adjudication__imported=True, then=Value("imported")),
        When(adjudication__action__in=rulings, then=Value("adjudicated")),
        When(Exists(brought), then=Value("imported")),
        default=Value("read"),
    )
    final = question.cases.filter(label__isnull=False, photo__in=held)
    ends = question.cases.filter(photo__in=learnable(question.study)).aggregate(
        disputed=Count("pk", filter=Q(status=Status.DISPUTED)),
        not_assessable=Count("pk", filter=Q(status=Status.NOT_ASSESSABLE)),
    )
    sources = Counter(final.values_list(source, flat=True).iterator())
    read, adjudicated, imported = (sources[name] for name in ("read", "adjudicated", "imported"))
    return Labeling(question.needed, question.seats, read, adjudicated, imported, **ends)
