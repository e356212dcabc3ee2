"""Sentences for people, kept apart from their values so that each reader gets their language."""

from collections.abc import Callable
from typing import Any, Self

_TITLED = "{keys}"


class Message:
    """An English `str.format` template and its values. The template is also the translation key.

    Values are text, numbers or other messages, so that a message can be stored as JSON. The
    value `cli` says how to follow the advice on the command line, and a screen leaves it out.
    """

    def __init__(self, template: str, /, **values: "str | float | Message") -> None:
        self.template = template
        self.values = values

    def render(self, translate: Callable[[str], str] = str) -> str:
        values = {
            name: value.render(translate) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        text = translate(self.template).format(**values)
        return f"{text} On the command line: {values['cli']}" if "cli" in values else text

    def to_json(self) -> dict[str, Any]:
        values = {
            name: value.to_json() if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        return {"template": self.template, "values": values}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        values = {
            name: cls.from_json(value) if isinstance(value, dict) else value
            for name, value in stored["values"].items()
        }
        return cls(stored["template"], **values)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"Message({self.render()!r})"


class Refusal(Exception):
    """Something that a person asked for cannot be done. Names the thing, the cause and the fix."""

    def __init__(self, template: str, /, **values: str | float | Message) -> None:
        self.message = Message(template, **values)
        super().__init__(self.message.render())


class Diverged(Refusal):
    """Training went astray: the loss is no longer a number."""


def term(name: str) -> Message:
    """A name that a study gave to something, which its own glossary may translate."""
    return Message(name.replace("{", "{{").replace("}", "}}"))


def titled(key: str, *options: str) -> Message:
    """A question or attribute, or some of its options: keys in a command, titles on a screen."""
    return Message(_TITLED, keys=", ".join(options) or key, below=f"{key}." if options else "")


def on_screen(message: Message, title: Callable[[str], str | None]) -> Message:
    """Without `cli`, and with the titles that `title` finds for "KEY" and "KEY.OPTION"."""
    values = {
        name: on_screen(value, title) if isinstance(value, Message) else value
        for name, value in message.values.items()
        if name != "cli"
    }
    if message.template == _TITLED and "below" in values:
        keys = str(values["keys"]).split(", ")
        values["keys"] = ", ".join(title(f"{values['below']}{key}") or key for key in keys)
    return Message(message.template, **values)
