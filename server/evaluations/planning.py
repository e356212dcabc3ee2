"""What a run would use and what it lacks, told from ids and counts before there is a job."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ml.answers import Kind
from ml.dataset.manifest import Split, Target
from ml.dataset.read import MOST_ATTRIBUTE_VALUES
from ml.messages import Message, Refusal, titled
from ml.protocols.binding import Binding, bind
from ml.protocols.enrollment import Enrollment, Row, enroll
from ml.protocols.outline import Protocol
from ml.protocols.table import find_protocol
from ml.recipes.contract import Budget
from server.datasets import freezing
from server.datasets.census import Census, Flow, check_labeled, take_census
from server.datasets.contents import check_whole
from server.datasets.models import Dataset
from server.datasets.provenance import roughly_left_out
from server.datasets.targets import as_target, find_subject, is_blind, labeled_photos, option_of
from server.evaluations.blinding import check_unblinded
from server.evaluations.units import standing
from server.labeling.models import Label
from server.registry.live import mask_model
from server.registry.models import Model
from server.studies.models import Attribute, Member, Question, Study


@dataclass(frozen=True, slots=True)
class Order:
    """What a person asks for. Without a dataset, the labels are frozen as they stand."""

    protocol: str
    use: Mapping[str, str] = field(default_factory=dict)
    budget: Budget = Budget.STANDARD
    seed: int = 0
    dataset: Dataset | None = None


@dataclass(frozen=True, slots=True)
class Offer:
    """What may serve as a protocol's inputs."""

    questions: Sequence[Target]
    attributes: Sequence[Target]


@dataclass(frozen=True, slots=True)
class Prospect:
    """A run that may start if its enrollment has no problems. `stand_ins` counts photos.

    `cpu_seconds` is the protocol's estimate for one core. `seconds` is how long one of this study's
    workers should take, where an earlier run tells their pace.
    """

    protocol: Protocol
    binding: Binding
    flow: Flow
    enrollment: Enrollment
    masked_by: Model | None
    stand_ins: int
    cpu_seconds: float
    seconds: float | None

    def left_out(self) -> list[tuple[Message, int]]:
        """Patients by reason: first those who are not in the dataset."""
        own = [(each.reason, each.patients) for each in self.enrollment.left_out]
        return [line for line in (*roughly_left_out(self.flow), *own) if line[1]]

    def estimate(self) -> Message:
        if self.seconds is not None:
            return Message(
                "By the last such run, one worker takes about {time}.", time=_in_words(self.seconds)
            )
        return Message(
            "It takes about {time} on one CPU core, and less with more cores, workers or a GPU.",
            time=_in_words(self.cpu_seconds),
        )


def offer(study: Study, order: Order, viewer: Member | None) -> Offer:
    attributes = study.attributes.all() if find_protocol(order.protocol).target.attribute else []
    if order.dataset:
        questions = order.dataset.manifest.questions
        attributes = [each for each in attributes if each.key == order.dataset.target]
    else:
        asked = study.questions.filter(retired=False).select_related("within")
        questions = tuple(map(as_target, asked))
    choices = [Target(each.key, Kind.CHOICE, _values(each, viewer)) for each in attributes]
    return Offer(questions, [c for c in choices if 2 <= len(c.options) <= MOST_ATTRIBUTE_VALUES])


def prospect(study: Study, order: Order, offered: Offer, viewer: Member | None) -> Prospect:
    """Refuses where the inputs cannot be told, or there is nothing to count."""
    protocol = find_protocol(order.protocol)
    binding = _bind(protocol, order, offered)
    questions = input_questions(study, binding.keys)
    sparse = sparse_questions(protocol, binding.keys, questions)
    check_unblinded(viewer, questions)
    if order.dataset:
        check_whole(order.dataset)
        census, frozen = Census.from_json(order.dataset.census), freezing.stored_rows(order.dataset)
    else:
        subject = find_subject(study, binding.target.key)
        check_labeled(subject, census := take_census(subject))
        frozen = freezing.current_rows(subject, questions, sparse)

    within = binding.target.within
    unmasked = {row.photo_id for row in frozen if within and within not in row.labels}
    masked_by = mask_model(study, within) if unmasked else None
    rows = list(_rows(study, binding.target, frozen, has_stand_ins=masked_by is not None))
    enrollment = enroll(protocol, binding, order.budget, rows)
    used = {int(row.photo) for row in (*enrollment.development, *enrollment.test)}
    taught = (row for row in frozen if any(question.key in row.labels for question in sparse))
    needed = used | {row.photo_id for row in taught if row.split != Split.TEST}
    # Those who are held only for a sparse input are among the enrollment's own left out.
    beside = len({row.patient_id for row in frozen}) - census.flow.used
    flow = replace(census.flow, not_final=census.flow.not_final - max(beside, 0))
    if within and not masked_by and unmasked - used:
        advice = Message(
            'Photos without a final "{key}" could take part with a model\'s mask: {count}. '
            "Train a model for it, and make it live.",
            key=titled(within),
            count=len(unmasked - used),
        )
        enrollment = replace(enrollment, notes=[*enrollment.notes, advice])
    stand_ins = len(unmasked & needed) if masked_by else 0
    cpu_seconds, pace = protocol.plans[order.budget].cpu_seconds(len(used)), _pace(study, order)
    seconds = None if pace is None else pace * cpu_seconds
    return Prospect(protocol, binding, flow, enrollment, masked_by, stand_ins, cpu_seconds, seconds)


def likely_inputs(order: Order, offered: Offer) -> dict[str, str]:
    """The keys of as many inputs as can be told, however unclear the rest of the order is."""
    protocol, keys = find_protocol(order.protocol), {}
    with suppress(Refusal):
        for count in range(1, len(protocol.inputs) + 1):
            part = replace(protocol, inputs=protocol.inputs[:count], roles=(), settings=())
            use = {
                each.name: order.use[each.name] for each in part.inputs if each.name in order.use
            }
            keys = _bind(part, replace(order, use=use), offered).keys
    return keys


def input_questions(study: Study, keys: Mapping[str, str]) -> list[Question]:
    return list(study.questions.filter(key__in=keys.values()))


def sparse_questions(
    protocol: Protocol, keys: Mapping[str, str], questions: Sequence[Question]
) -> list[Question]:
    """The inputs that are learned from on every photo that has them, with the target or without."""
    wanted = {keys[each.name] for each in protocol.inputs if each.sparse}
    return [question for question in questions if question.key in wanted]


def _bind(protocol: Protocol, order: Order, offered: Offer) -> Binding:
    if order.dataset is None:
        return bind(protocol, offered.questions, offered.attributes, order.use)
    name, target = protocol.target.name, order.dataset.target
    if order.use.get(name, target) != target:
        raise Refusal(
            'Dataset {dataset} was frozen for "{target}", so "{key}" cannot be the input "{name}". '
            "Name no dataset, and the labels are frozen as they stand.",
            dataset=order.dataset.pk,
            target=target,
            key=order.use[name],
            name=name,
        )
    try:
        return bind(protocol, offered.questions, offered.attributes, {**order.use, name: target})
    except Refusal as refusal:
        raise Refusal(
            "{why} Dataset {dataset} holds labels for: {keys}. Name no dataset, and all that the "
            "protocol needs is frozen now.",
            why=refusal.message,
            dataset=order.dataset.pk,
            keys=", ".join(dict.fromkeys([target, *(each.key for each in offered.questions)])),
        ) from None


def _values(attribute: Attribute, viewer: Member | None) -> tuple[str, ...]:
    """Sorted, as a dataset folder gives them."""
    if attribute.type == Attribute.Type.CHOICE:
        return tuple(sorted(option.key for option in attribute.options))
    if is_blind(viewer, attribute):
        return ()
    recorded = labeled_photos(attribute).values_list(option_of(attribute), flat=True).distinct()
    values = recorded[: MOST_ATTRIBUTE_VALUES + 1]
    if attribute.type == Attribute.Type.NUMBER:
        return tuple(sorted({str(freezing.plain(float(value))) for value in values}))
    return tuple(sorted(values))


def _rows(
    study: Study, target: Target, frozen: Sequence[freezing.Row], *, has_stand_ins: bool
) -> Iterator[Row]:
    labels = Label.objects.filter(case__study=study, case__question__key=target.key)
    options = dict(labels.values_list("pk", "choice").iterator()) if target.options else {}
    for row in frozen:
        answers = {key: options.get(pk, "") for key, pk in row.labels.items()}
        if target.key in row.attributes:
            answers[target.key] = str(row.attributes[target.key])
        if target.within and has_stand_ins:
            answers[target.within] = ""
        yield Row(str(row.photo_id), str(row.patient_id), Split(row.split), answers, row.group)


def _pace(study: Study, order: Order) -> float | None:
    """Seconds that a worker took for each estimated CPU second, in the last run of this kind."""
    alike = study.runs.filter(protocol=order.protocol, budget=order.budget, cpu_seconds__gt=0)
    last = alike.exclude(finished_at=None).order_by("pk").last()
    return standing(last).seconds_worked / last.cpu_seconds if last else None


def _in_words(seconds: float) -> Message:
    if seconds < 90:
        return Message("{count} seconds", count=max(5, 5 * round(seconds / 5)))
    if seconds < 90 * 60:
        return Message("{count} minutes", count=round(seconds / 60))
    return Message("{count} hours", count=round(seconds / 3600))
