"""Entering a trained model in the registry, and deciding whether it goes live."""

from dataclasses import dataclass, replace

from django.db.models import Max

from ml.messages import Message
from ml.recipes.card import Card
from server.accounts.models import User
from server.audit.models import audit
from server.datasets.contents import ConsentEnded, check_consent
from server.datasets.models import Dataset
from server.registry.live import live_model, make_live, retire_lapsed
from server.registry.models import Loop, Model, ModelFile, Pretraining
from server.registry.runs import Order, Promotion
from server.registry.trials import Sitting, record_trials


@dataclass(frozen=True, slots=True)
class Origin:
    """What a run works from. `earlier` is offered to its recipe, which may not take it.

    `pretraining` stands in for the public weights. `choice_of_weights` says why, or why not.
    """

    order: Order
    by: User | None
    dataset: Dataset
    earlier: Model | None
    masked_by: Model | None
    pretraining: Pretraining | None = None
    choice_of_weights: Message | None = None

    @property
    def ancestors(self) -> list[Model]:
        return [model for model in (self.earlier, self.masked_by) if model]

    @property
    def sources(self) -> set[int]:
        """The ids of all the datasets that the model learns from, itself or through another."""
        inherited = {dataset.pk for older in self.ancestors for dataset in older.sources.all()}
        pretrained = {self.pretraining.dataset_id} if self.pretraining else set()
        return {self.dataset.pk} | inherited | pretrained

    def check_consent(self) -> None:
        check_consent(self.dataset)
        if self.pretraining:
            check_consent(self.pretraining.dataset)
        for model in self.ancestors:
            if model.has_lapsed:
                raise ConsentEnded(
                    "A patient of model {model} no longer consents to training.", model=model.pk
                )


@dataclass(frozen=True, slots=True)
class Rival:
    """The live model. `sitting` is on the new one's validation patients, if both may be judged."""

    model: Model
    sitting: Sitting | None


def register(
    origin: Origin, card: Card, files: list[ModelFile], held_out: list[Sitting], rival: Rival | None
) -> Model:
    """Runs in the transaction that ends the job, so there is a whole model or none."""
    dataset, order, study = origin.dataset, origin.order, origin.dataset.study
    study.lock()
    origin.check_consent()
    retire_lapsed(study)
    better, verdict = _judge(card, rival, live_model(study, order.target))
    versions = study.models.filter(target=order.target).aggregate(last=Max("version", default=0))
    model = study.models.create(
        target=order.target,
        question=study.questions.filter(key=order.target).first(),
        version=versions["last"] + 1,
        stored_card=without_photo_scores(card).to_json(),
        verdict=verdict.to_json(),
        dataset=dataset,
        parent=origin.earlier if "continued_from" in card.trace.settings else None,
        masked_by=origin.masked_by,
        pretraining=origin.pretraining,
        choice_of_weights=origin.choice_of_weights and origin.choice_of_weights.to_json(),
        automatic=order.automatic,
        created_by=origin.by,
    )
    model.sources.add(*origin.sources)
    for file in files:
        file.model = model
    ModelFile.objects.bulk_create(files)
    for sitting in held_out:
        record_trials(model, dataset, sitting)
    if rival and rival.sitting:
        record_trials(rival.model, dataset, rival.sitting)
    audit(study.pk, origin.by, "model.register", model=model.pk, dataset=dataset.pk)
    # A model that was never to go live does not stand in for the loop's next one.
    if model.question and order.promote is not Promotion.NEVER:
        progress = {"trained_at": dataset.photos, "tried_at": 0}
        Loop.objects.update_or_create(question=model.question, defaults=progress)
    if order.promote is Promotion.ALWAYS or (order.promote is Promotion.UNLESS_WORSE and better):
        make_live(model, origin.by)
    return model


def _judge(card: Card, rival: Rival | None, live: Model | None) -> tuple[bool, Message]:
    """Whether the new model deserves to be live. It looks at no test score."""
    if live is None:
        return True, Message("No model was live to compare it with.")
    if live.card.provisional:
        return True, Message(
            "Version {version} was provisional, so the two were not compared.", version=live.version
        )
    if card.validation is None:
        return False, Message(
            "It is provisional, so it could not be compared with version {version}.",
            version=live.version,
        )
    if not (rival and rival.sitting and rival.model == live):
        return False, Message(
            "Version {version} was made live during its training, so the two were not compared.",
            version=live.version,
        )
    new, old = card.validation.headline, rival.sitting.scores.headline
    figures = Message(
        "{metric} {new} against {old}, on the same {n} validation patients",
        metric=card.validation.primary,
        new=f"{new.value:.4f}",
        old=f"{old.value:.4f}",
        n=new.n,
    )
    if new.value < old.value:
        return False, Message(
            "It is worse than version {version}: {figures}.", version=live.version, figures=figures
        )
    return True, Message(
        "It is no worse than version {version}: {figures}.", version=live.version, figures=figures
    )


def without_photo_scores(card: Card) -> Card:
    """The card as it is kept. What is known by photo is in trials, which go with their photos."""
    validation, test = (s and replace(s, by_photo={}) for s in (card.validation, card.test))
    return replace(card, validation=validation, test=test)
