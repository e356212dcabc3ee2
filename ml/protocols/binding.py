"""Which of a study's questions and options play a protocol's parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ml.answers import Kind
from ml.dataset.manifest import Target
from ml.messages import Message, Refusal, titled
from ml.protocols.outline import BOUNDING, Input, Protocol

OPTIONS = "options"
"""`--use options=a,b` keeps only those options, in a protocol that has no classes of its own."""


@dataclass(frozen=True, slots=True)
class Binding:
    """`target` has only the options that take part, in the order of the roles where there are any.

    `by_order` says that roles went to options by their order, which may run either way.
    """

    target: Target
    inputs: Mapping[str, Target]
    roles: Mapping[str, str]
    settings: Mapping[str, str]
    by_order: bool = False

    @property
    def keys(self) -> dict[str, str]:
        return {name: each.key for name, each in self.inputs.items()}


def with_flags(advice: Message, *uses: str) -> Message:
    """Advice that suits the browser, and then how to follow it on the command line."""
    return Message("{why}", why=advice, cli=" ".join(f"--use {use}" for use in uses))


def use_names(protocol: Protocol) -> list[str]:
    """All that `--use` can set."""
    open_options = protocol.target.kind is Kind.CHOICE and not protocol.roles
    parts = (protocol.inputs, protocol.roles, protocol.settings)
    return [each.name for part in parts for each in part] + [OPTIONS] * open_options


def candidates(
    wanted: Input, questions: Sequence[Target], attributes: Sequence[Target] = ()
) -> list[Target]:
    offered = [*questions, *attributes] if wanted.attribute else questions
    return [each for each in offered if each.kind is wanted.kind]


def bind(
    protocol: Protocol,
    questions: Sequence[Target],
    attributes: Sequence[Target],
    use: Mapping[str, str],
) -> Binding:
    """`attributes` are the patient attributes that have few enough values to be a choice."""
    if unknown := sorted(use.keys() - set(use_names(protocol))):
        raise Refusal(
            '{protocol} has no input "{name}". With --use it takes: {names}.',
            protocol=protocol.name,
            name=unknown[0],
            names=", ".join(use_names(protocol)),
        )
    inputs: dict[str, Target] = {}
    for wanted in protocol.inputs:
        if wanted.optional and use.get(wanted.name) == "":
            continue
        if key := use.get(wanted.name):
            inputs[wanted.name] = _named(wanted, key, questions, attributes, inputs)
        elif found := _likely(wanted, questions, attributes, inputs, set(use.values())):
            inputs[wanted.name] = found

    target = inputs[protocol.target.name]
    bounding = inputs.get(BOUNDING) if protocol.target.name != BOUNDING else None
    roles, by_order = _roles(protocol, target, use)
    options = tuple(roles.values()) or _kept_options(target, use)
    target = replace(target, options=options, within=bounding.key if bounding else None)
    return Binding(target, inputs, roles, _settings(protocol, use), by_order)


def _named(
    wanted: Input,
    key: str,
    questions: Sequence[Target],
    attributes: Sequence[Target],
    bound: Mapping[str, Target],
) -> Target:
    fitting = candidates(wanted, questions, attributes)
    free = {each.key: each for each in fitting if each not in bound.values()}
    if key in free:
        return free[key]
    if not free:
        raise _nothing_fits(wanted)
    values = {"name": wanted.name, "key": key, "keys": ", ".join(free)}
    if other := next((each for each in questions if each.key == key and each not in fitting), None):
        raise Refusal(
            'The input "{name}" takes a {kind} question, and "{key}" is a {other} question. '
            "Choose one of: {keys}.",
            kind=wanted.kind.value,
            other=other.kind.value,
            **values,
        )
    raise Refusal('"{key}" cannot be the input "{name}". Choose one of: {keys}.', **values)


def _likely(
    wanted: Input,
    questions: Sequence[Target],
    attributes: Sequence[Target],
    bound: Mapping[str, Target],
    spoken_for: set[str],
) -> Target | None:
    """The mask that bounds the target, the template's question, or the only one that fits."""
    taken = spoken_for | {each.key for each in bound.values()}
    free = {
        each.key: each
        for each in candidates(wanted, questions, attributes)
        if each.key not in taken
    }
    bounds = [each.within for each in bound.values() if wanted.name == BOUNDING]
    if key := next((key for key in (*bounds, wanted.usual) if key in free), None):
        return free[key]
    if wanted.optional:
        return None
    # An attribute such as sex fits too often to be taken unasked.
    if len(asked := [each for each in free.values() if each in questions]) == 1:
        return asked[0]
    if not free:
        raise _nothing_fits(wanted)
    unclear = Message(
        'It is not clear what the input "{name}" should be. Choose one of: {keys}.',
        name=wanted.name,
        keys=", ".join(free),
    )
    raise Refusal("{why}", why=with_flags(unclear, f"{wanted.name}=KEY"))


def _nothing_fits(wanted: Input) -> Refusal:
    return Refusal(
        'The input "{name}" ({about}) needs a {kind} question, and the study has none to spare. '
        "Add one in the study's settings, and label photos for it.",
        name=wanted.name,
        about=wanted.about,
        kind=wanted.kind.value,
    )


def _roles(
    protocol: Protocol, target: Target, use: Mapping[str, str]
) -> tuple[dict[str, str], bool]:
    given = {
        role.name: _option(target, use[role.name]) for role in protocol.roles if use.get(role.name)
    }
    if len(set(given.values())) < len(given):
        raise Refusal(
            "Each of {names} needs an option of its own. Two were given the same.",
            names=", ".join(given),
        )
    open_roles = [role for role in protocol.roles if role.name not in given]
    left = [option for option in target.options if option not in given.values()]
    by_order = False
    if all(role.usual in left for role in open_roles):
        given |= {role.name: role.usual for role in open_roles}
    elif len(left) == len(open_roles) and (
        target.ordered or len(protocol.roles) == 2 or len(left) == 1
    ):
        # Options may be listed either way round, and those that were named can tell which.
        names = [role.name for role in protocol.roles]
        forward, backward = (
            given.items() <= set(zip(names, options, strict=True))
            for options in (target.options, target.options[::-1])
        )
        by_order = forward and backward
        in_turn = left[::-1] if backward and not forward else left
        given |= {role.name: option for role, option in zip(open_roles, in_turn, strict=True)}
    else:
        unclear = Message(
            '{protocol} tells {count} classes apart, and it is not clear which options of "{key}" '
            "they are. Choose an option for each class. The others are left out.",
            protocol=protocol.name,
            count=len(protocol.roles),
            key=titled(target.key),
        )
        uses = (f"{role.name}={'|'.join(left)}" for role in open_roles)
        raise Refusal("{why}", why=with_flags(unclear, *uses))
    return {role.name: given[role.name] for role in protocol.roles}, by_order


def _kept_options(target: Target, use: Mapping[str, str]) -> tuple[str, ...]:
    if not use.get(OPTIONS):
        return target.options
    kept = {_option(target, option.strip()) for option in use[OPTIONS].split(",")}
    return tuple(option for option in target.options if option in kept)


def _option(target: Target, option: str) -> str:
    if option not in target.options:
        raise Refusal(
            '"{key}" has no option "{option}". Choose from: {options}.',
            key=target.key,
            option=option,
            options=", ".join(target.options),
        )
    return option


def _settings(protocol: Protocol, use: Mapping[str, str]) -> dict[str, str]:
    chosen = {each.name: use[each.name] for each in protocol.settings if use.get(each.name)}
    for setting in protocol.settings:
        if setting.name in chosen and chosen[setting.name] not in setting.choices:
            raise Refusal(
                'The setting "{name}" cannot be "{value}". Choose one of: {choices}.',
                name=setting.name,
                value=chosen[setting.name],
                choices=", ".join(setting.choices),
            )
    return chosen
