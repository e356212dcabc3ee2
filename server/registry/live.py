"""Which model answers each question."""

from django.db import transaction

from ml.messages import Refusal, titled
from server.accounts.models import User
from server.audit.models import audit
from server.datasets.targets import Subject
from server.labeling.proposals import withdraw_proposals
from server.registry.models import Loop, Model
from server.registry.runs import cancel_automatic, request_proposals, request_replacement
from server.studies.models import Study


def live_model(study: Study, key: str) -> Model | None:
    """Never one whose consent has lapsed, even before `retire_lapsed` has seen to it."""
    model = study.models.filter(target=key, live=True).first()
    return None if model is None or model.has_lapsed else model


def mask_model(study: Study, within: str | None) -> Model | None:
    return live_model(study, within) if within else None


def require_live(subject: Subject) -> Model:
    if model := live_model(subject.study, subject.key):
        return model
    newest = subject.study.models.filter(target=subject.key).order_by("pk").last()
    if newest and not newest.has_lapsed:
        raise Refusal(
            'No model is live for "{key}". Make one of its versions live.',
            key=titled(subject.key),
            cli=f"glossa promote {newest.pk}",
        )
    raise Refusal(
        'No model is live for "{key}". Train one, and make it live.',
        key=titled(subject.key),
        cli=f"glossa retrain {subject.study.key} {subject.key} --promote",
    )


def check_usable(model: Model) -> None:
    if model.has_lapsed:
        raise Refusal(
            "Model {model} has learned from a patient who no longer consents to training, so it "
            "cannot be used. Train a new one.",
            model=model.pk,
        )


def promote(model: Model, by: User | None) -> None:
    """Make a model live by a person's choice, which may be to go back to an older one."""
    check_usable(model)
    # A run that is under way would overrule that choice within minutes.
    cancel_automatic(model.study, by, target=model.target)
    with transaction.atomic():
        model.study.lock()
        model.refresh_from_db()
        if not model.live:
            if model.question:
                withdraw_proposals(model.question)
                loop, _ = Loop.objects.get_or_create(question=model.question)
                loop.trained_at = max(loop.trained_at, model.dataset.photos)
                loop.save(update_fields=["trained_at"])
            make_live(model, by)


def make_live(model: Model, by: User | None) -> None:
    """The caller holds the study's lock. The last model's proposals stay until replaced."""
    model.study.models.filter(target=model.target, live=True).update(live=False)
    model.live = True
    model.save(update_fields=["live"])
    audit(model.study_id, by, "model.promote", model=model.pk)
    request_proposals(model)


def demote(model: Model, by: User | None) -> None:
    """Take a model out of use, and its proposals with it."""
    cancel_automatic(model.study, by, target=model.target)
    _stand_down(model, by, "model.demote")


def retire_lapsed(study: Study) -> None:
    """Stop the live models whose consent has lapsed, and have clean ones trained."""
    lapsed = study.models.filter(live=True).lapsed()
    # Masks come first, because their models help to train the questions that lie within them.
    for model in sorted(lapsed, key=lambda model: model.card.target.within is not None):
        with transaction.atomic():
            if _stand_down(model, None, "model.retire"):
                request_replacement(model)


@transaction.atomic
def _stand_down(model: Model, by: User | None, action: str) -> bool:
    model.study.lock()
    model.live = False
    if not Model.objects.filter(pk=model.pk, live=True).update(live=False):
        return False
    if model.question:
        withdraw_proposals(model.question)
    audit(model.study_id, by, action, model=model.pk)
    return True
