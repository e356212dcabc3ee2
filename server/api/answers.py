"""Answers in requests and responses."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from ml import answers
from ml.messages import Message
from server.config.language import say
from server.labeling.checks import LONGEST_REASON, MOST_BOXES


@extend_schema_field({"type": "array", "items": {"type": "integer", "minimum": 0}})
class RunsField(serializers.Field[list[int], Any, list[int], Any]):
    """A mask has thousands of runs, and a `ListField` would validate each through a field."""

    def to_internal_value(self, data: Any) -> list[int]:
        if not (isinstance(data, list) and set(map(type, data)) == {int}):
            raise serializers.ValidationError(say(Message("Expected a list of whole numbers.")))
        return data


class MaskSerializer(serializers.Serializer[Any]):
    width = serializers.IntegerField(min_value=1)
    height = serializers.IntegerField(min_value=1)
    runs = RunsField(help_text="Lengths of runs, row by row, that alternate and start outside.")


class BoxSerializer(serializers.Serializer[Any]):
    x = serializers.FloatField()
    y = serializers.FloatField()
    width = serializers.FloatField()
    height = serializers.FloatField()


class AnswerSerializer(serializers.Serializer[Any]):
    """Exactly one of these. Sizes are pixels of the upright photo, from its top left."""

    choice = serializers.CharField(required=False)
    boxes = serializers.ListField(child=BoxSerializer(), max_length=MOST_BOXES, required=False)
    mask = MaskSerializer(required=False)
    cannot_assess = serializers.CharField(
        required=False, allow_blank=True, max_length=LONGEST_REASON, help_text="The reason."
    )

    def validate(self, attrs: dict[str, Any]) -> answers.Answer:
        if len(attrs) != 1:
            one = Message("Give exactly one of: {names}.", names=", ".join(self.fields))
            raise serializers.ValidationError(say(one))
        return answers.from_json(attrs)

    def to_representation(self, instance: dict[str, Any]) -> dict[str, Any]:
        return instance


class ProposalSerializer(serializers.Serializer[Any]):
    answer = AnswerSerializer()
    confidence = serializers.FloatField(allow_null=True)
    model = serializers.IntegerField(source="model_id", allow_null=True)
