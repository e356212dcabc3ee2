"""What a study, a question and an attribute may say, in a study file and in the API alike."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from ml.agreement.consensus import MAX_SEATS, Rule
from ml.answers import Kind
from ml.messages import Message
from server.config.language import say
from server.studies.models import READERS, Attribute, Role, Segmenter

CANNOT_ASSESS = "cannot_assess"
MOST_OPTIONS = 50
# Tables use these as headers of their own, beside a column for each question or attribute.
RESERVED_KEYS = {
    *("photo", "patient", "reader", "question", "split", "site", "consent"),
    *("x", "y", "not_for_training", "original_name"),
}


def fault(field: str, message: Message) -> serializers.ValidationError:
    return serializers.ValidationError({field: say(message)})


def repeated(keys: Iterable[str]) -> str | None:
    counts = Counter(key.casefold() for key in keys)
    return next((key for key, count in counts.items() if count > 1), None)


class Strict(serializers.Serializer[Any]):
    """Refuses names that it does not know: a misspelled setting must not pass for its default."""

    def to_internal_value(self, data: Any) -> Any:
        for name in data if isinstance(data, Mapping) else ():
            if name not in self.fields:
                known = ", ".join(self.fields)
                raise fault(name, Message("Unknown setting. Use one of: {known}.", known=known))
        return super().to_internal_value(data)


class KeyField(serializers.CharField):
    """A name that is safe as a folder, a column header and a part of a URL."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=50, **options)

    def to_internal_value(self, data: Any) -> str:
        key = super().to_internal_value(data)
        if not re.fullmatch(r"\w[\w-]*", key):
            problem = Message('"{key}" may hold only letters, digits, "_" and "-".', key=key)
            raise serializers.ValidationError(say(problem))
        return key


class OneOfField(serializers.ChoiceField):
    """A choice in any case, whose error lists what it takes."""

    def to_internal_value(self, data: Any) -> str:
        if (word := str(data).strip().lower()) in self.choices:
            return word
        known = ", ".join(self.choices)
        problem = Message('"{word}" is not one of: {known}.', word=str(data), known=known)
        raise serializers.ValidationError(say(problem))


class Named(Strict):
    """Something with a key, and a name in each language that defaults to the other's."""

    en = serializers.CharField(max_length=200, allow_blank=True, default="")
    zh = serializers.CharField(max_length=200, allow_blank=True, default="")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        words = attrs["key"].replace("_", " ")
        english = attrs["en"] or words[0].upper() + words[1:]
        return {**attrs, "en": english, "zh": attrs["zh"] or english}


class OptionSerializer(Named):
    """In a request or a study file, a bare key stands for an option."""

    key = serializers.CharField(max_length=50)
    retired = serializers.BooleanField(default=False)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data if isinstance(data, Mapping) else {"key": data})


class WithOptions(Named):
    key = KeyField()
    options = serializers.ListField(
        source="stored_options", child=OptionSerializer(), max_length=MOST_OPTIONS, default=list
    )

    def validate_key(self, key: str) -> str:
        if key.casefold() in RESERVED_KEYS:
            problem = Message('"{key}" is a column of Glossa\'s own. Choose another key.', key=key)
            raise serializers.ValidationError(say(problem))
        return key

    def check_options(self, options: list[dict[str, Any]], *, is_choice: bool) -> None:
        if not is_choice and options:
            raise fault("options", Message("Only a choice has options."))
        if is_choice and sum(not option["retired"] for option in options) < 2:
            raise fault("options", Message("A choice needs at least two options."))
        if key := repeated([CANNOT_ASSESS, *(option["key"] for option in options)]):
            raise fault("options", Message('"{key}" is an option already.', key=key))


class AttributeSerializer(WithOptions):
    type = OneOfField(Attribute.Type.values)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        is_choice = attrs["type"] == Attribute.Type.CHOICE
        self.check_options(attrs["stored_options"], is_choice=is_choice)
        return super().validate(attrs)


@extend_schema_field({"type": "string", "example": "2 of 3"})
class RuleField(serializers.Field[tuple[int, int], Any, str, Any]):
    def to_representation(self, rule: Rule) -> str:  # type: ignore[override]
        return f"{rule.needed} of {rule.seats}"

    def to_internal_value(self, data: Any) -> tuple[int, int]:
        found = re.fullmatch(r"\s*(\d{1,3})\s*(?:of|/)\s*(\d{1,3})\s*", str(data), re.IGNORECASE)
        if found and 1 <= int(found[1]) <= int(found[2]) <= MAX_SEATS:
            return int(found[1]), int(found[2])
        problem = Message(
            '"{rule}" is no rule. Write how many must agree out of at most {most} readers, '
            'such as "2 of 3".',
            rule=str(data),
            most=MAX_SEATS,
        )
        raise serializers.ValidationError(say(problem))


class BoundedField(serializers.FloatField):
    """A number from `least` to `most`. Unlike DRF's limits, this one also stops NaN."""

    def __init__(self, least: float, most: float, **options: Any) -> None:
        super().__init__(min_value=least, max_value=most, **options)

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if value != value:
            self.fail("invalid")
        return value


class QuestionSerializer(WithOptions):
    kind = OneOfField([kind.value for kind in Kind])
    instructions_en = serializers.CharField(max_length=5000, allow_blank=True, default="")
    instructions_zh = serializers.CharField(max_length=5000, allow_blank=True, default="")
    ordered = serializers.BooleanField(default=False)
    within = serializers.CharField(source="within_key", allow_null=True, default=None)
    hide_outside = serializers.BooleanField(default=False)
    answered_by = OneOfField(
        [role.value for role in READERS],
        required=False,
        help_text="By default physicians answer choices, and annotators draw.",
    )
    rule = RuleField(
        required=False, help_text='By default "2 of 3" for physicians, "1 of 1" for annotators.'
    )
    min_dice = BoundedField(0.01, 1, default=0.9)
    min_iou = BoundedField(0.01, 1, default=0.5)
    read_all = serializers.BooleanField(default=False)
    review = serializers.BooleanField(default=False)
    show_proposals = serializers.BooleanField(
        required=False, help_text="By default annotators see proposals, and physicians do not."
    )
    segmenter = OneOfField(
        ["", *Segmenter.values],
        default="",
        help_text="Proposes this mask, without training, while no model is live.",
    )
    repeat_share = BoundedField(0, 0.5, default=0.0)
    reference_share = BoundedField(0, 0.5, default=0.05)
    retired = serializers.BooleanField(default=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        is_choice = attrs["kind"] == Kind.CHOICE
        self.check_options(attrs["stored_options"], is_choice=is_choice)
        if attrs["hide_outside"] and not attrs["within_key"]:
            raise fault("hide_outside", Message('Name the mask to keep in "within".'))
        if attrs["segmenter"] and attrs["kind"] != Kind.MASK:
            raise fault("segmenter", Message("Only a mask has a segmenter."))
        if attrs["segmenter"] == Segmenter.COATING and not attrs["within_key"]:
            raise fault("segmenter", Message('Name the tongue\'s mask in "within".'))
        role = attrs.setdefault("answered_by", Role.PHYSICIAN if is_choice else Role.ANNOTATOR)
        attrs.setdefault("show_proposals", role == Role.ANNOTATOR)
        usual = (1, 1) if role == Role.ANNOTATOR else (2, 3)
        attrs["needed"], attrs["seats"] = attrs.pop("rule", usual)
        return super().validate(attrs)
