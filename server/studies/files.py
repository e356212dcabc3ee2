"""Study files, and the templates that are such files."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from importlib import resources
from typing import Any

from rest_framework import serializers

from ml.messages import Refusal
from server.config.faults import describe_faults
from server.config.text import decode_text
from server.studies.criteria import CriterionSerializer, DiagnosisSerializer
from server.studies.definition import AttributeSerializer, QuestionSerializer, Strict

TEMPLATES = ("tongue", "fissure", "diabetes", "lips")
LARGEST_FILE = 2**20
_PIECES = re.compile(
    r"(?P<as_it_is>(\"{3}|'{3})[\s\S]*?(\2|\Z)|\"(\\.|[^\"\\\n])*\"?|'[^'\n]*'?|#.*)"
    r'|[“”](?P<curly>[^“”"\n]*)[“”]|(?P<fence>^`{3}.*)|[^\0-\x7f]',
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class StudyFile:
    """Its lists hold the checked values of their serializers."""

    name: str
    title: str
    questions: list[dict[str, Any]]
    attributes: list[dict[str, Any]]
    criteria: list[dict[str, Any]]
    diagnoses: list[dict[str, Any]]


class _Sections(Strict):
    title = serializers.CharField(max_length=200, allow_blank=True, default="")
    questions = serializers.DictField(child=serializers.DictField(), allow_empty=False)
    attributes = serializers.DictField(child=serializers.DictField(), default=dict)
    criteria = serializers.DictField(child=serializers.DictField(), default=dict)
    diagnoses = serializers.DictField(child=serializers.DictField(), default=dict)


def read_template(name: str) -> StudyFile:
    file = resources.files(__package__) / "templates" / f"{name}.toml"
    return read_study_file(file.name, file.read_bytes())


def read_study_file(name: str, content: bytes) -> StudyFile:
    if len(content) > LARGEST_FILE:
        raise Refusal("{name} is over 1 MB, which is too large for a study file.", name=name)
    try:
        document = tomllib.loads(_as_toml(decode_text(content)))
    except Refusal:
        raise Refusal("{name} is not UTF-8 text. Save it again as UTF-8.", name=name) from None
    except tomllib.TOMLDecodeError as error:
        raise Refusal("{name} is not valid TOML: {why}", name=name, why=str(error)) from None

    def checked(shape: type[Strict], values: dict[str, Any], path: str) -> dict[str, Any]:
        serializer = shape(data=values)
        if not serializer.is_valid():
            raise Refusal("{name}: {why}", name=name, why=describe_faults(serializer.errors, path))
        return dict(serializer.validated_data)

    sections = checked(_Sections, document, "")

    def section(title: str, shape: type[Strict]) -> list[dict[str, Any]]:
        entries = sections[title].items()
        return [checked(shape, {**values, "key": key}, f"{title}.{key}") for key, values in entries]

    return StudyFile(
        name,
        sections["title"],
        section("questions", QuestionSerializer),
        section("attributes", AttributeSerializer),
        section("criteria", CriterionSerializer),
        section("diagnoses", DiagnosisSerializer),
    )


def _as_toml(text: str) -> str:
    """Undo what word processors, chats and Chinese keyboards do to the signs between the values."""

    def plain(piece: re.Match[str]) -> str:
        if piece["curly"] is not None:
            return f'"{piece["curly"]}"'
        return (
            "" if piece["fence"] else piece["as_it_is"] or unicodedata.normalize("NFKC", piece[0])
        )

    return _PIECES.sub(plain, re.sub(r"\r\n?", "\n", text))
