"""Where each question stands with its models, and what to know before trusting one."""

from dataclasses import dataclass

from ml.answers import Kind
from ml.dataset.manifest import Split
from ml.messages import Message, Refusal, titled
from ml.recipes.card import FEW_LABELS, FEWEST_PATIENTS_TO_SCORE
from ml.recipes.table import recipe_names
from server.datasets.census import Census
from server.datasets.models import Item
from server.datasets.moves import score_cautions
from server.datasets.targets import Subject, find_subject, is_blind, kind_of, labeled_photos
from server.jobs.models import Job
from server.registry.live import live_model
from server.registry.loop import loop_of, next_at
from server.registry.models import Model
from server.registry.retraining import check_trainable, learned_options
from server.registry.runs import trainings
from server.studies.models import Attribute, Member, Question, Study


@dataclass(frozen=True, slots=True)
class Learning:
    """`labels` is None for a blind viewer, whom it would tell when an answer settles a case."""

    subject: Subject
    kind: Kind
    recipes: list[str]
    labels: int | None
    obstacle: Message | None
    versions: int
    live: Model | None
    job: Job | None
    automatic: bool
    next_at: int | None

    @property
    def is_attribute(self) -> bool:
        return isinstance(self.subject, Attribute)


def subjects(study: Study) -> list[Subject]:
    """The open questions, and the attributes that are choices or have a model."""
    trained = set(study.models.values_list("target", flat=True))
    attributes = study.attributes.all()
    return [
        *study.questions.filter(retired=False),
        *(a for a in attributes if a.type == Attribute.Type.CHOICE or a.key in trained),
    ]


def learning(subject: Subject, viewer: Member | None) -> Learning:
    study, obstacle = subject.study, None
    try:
        check_trainable(subject)
    except Refusal as refusal:
        obstacle = refusal.message
    loop = loop_of(subject) if isinstance(subject, Question) else None
    return Learning(
        subject=subject,
        kind=kind_of(subject),
        recipes=recipe_names(kind_of(subject)),
        labels=None if is_blind(viewer, subject) else labeled_photos(subject).count(),
        obstacle=obstacle,
        versions=study.models.filter(target=subject.key).count(),
        live=live_model(study, subject.key),
        job=trainings(study, subject.key).first(),
        automatic=bool(loop and loop.automatic),
        next_at=next_at(loop) if loop and loop.automatic else None,
    )


def subject_of(model: Model) -> Subject:
    return model.question or find_subject(model.study, model.target)


def teachers(model: Model) -> list[int]:
    """The ids of the patients whom it has learned from, itself or through its ancestors."""
    items = Item.objects.filter(dataset__in=model.sources.all()).exclude(split=Split.TEST)
    return list(items.values_list("photo__patient", flat=True).distinct())


def cautions(model: Model, viewer: Member | None) -> list[Message]:
    card, found = model.card, []
    if model.has_lapsed:
        found.append(
            Message(
                "It has learned from a patient who no longer consents to training, so it cannot "
                "be used. Train a new one."
            )
        )
    if model.study.synthetic:
        found.append(Message("The study is synthetic: its scores say nothing about patients."))
    if card.provisional:
        found.append(
            Message(
                "Provisional: it also trained on the validation patients, because under {needed} "
                "of them are labeled. The next model replaces it without a comparison.",
                needed=FEWEST_PATIENTS_TO_SCORE,
            )
        )
    if card.test is None:
        found.append(
            Message(
                "Not yet scored: that takes {needed} labeled test patients. Label more photos.",
                needed=FEWEST_PATIENTS_TO_SCORE,
            )
        )
    if card.photos < FEW_LABELS:
        found.append(
            Message(
                "It learned from only {count} photos. Expect it to be weak until there are "
                "{needed} or more.",
                count=card.photos,
                needed=FEW_LABELS,
            )
        )
    return found + score_cautions(model.dataset) + _unseen_options(model, viewer)


def _unseen_options(model: Model, viewer: Member | None) -> list[Message]:
    seen = learned_options(Census.from_json(model.dataset.census))
    unseen = [option for option in model.card.target.options if option not in seen]
    if not unseen or is_blind(viewer, subject_of(model)):
        return []
    never = Message(
        "No training photo shows {options}, so the model never gives that answer. "
        "Label some that do.",
        options=titled(model.target, *unseen),
    )
    return [never]


def check_may_run(subject: Subject, viewer: Member) -> None:
    """Running a model on a study's photo would show a reader what is kept from them."""
    shows_proposals = isinstance(subject, Question) and subject.show_proposals
    if not shows_proposals and is_blind(viewer, subject):
        raise Refusal(
            'You still read photos of this study without proposals for "{key}", so you cannot '
            "run its models. Ask a researcher who does not read.",
            key=titled(subject.key),
        )
