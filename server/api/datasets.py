"""Frozen datasets: who is in them, and with which labels."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml import answers
from ml.dataset.manifest import Split
from server.api.answers import AnswerSerializer
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.datasets.contents import wholly_shown_to, with_answers
from server.datasets.freezing import freeze
from server.datasets.models import Dataset, Item
from server.datasets.provenance import left_out
from server.datasets.targets import drawn_beside, find_subject, is_blind
from server.studies.models import Member, Role

RESEARCHERS = (Role.LEAD, Role.RESEARCHER)


class PatientFlowSerializer(serializers.Serializer[Any]):
    """Patients, when the dataset was frozen. `enrolled` is the sum of the others."""

    enrolled = serializers.IntegerField()
    no_consent = serializers.IntegerField()
    ineligible = serializers.IntegerField()
    not_final = serializers.IntegerField()
    used = serializers.IntegerField()


class ReasonSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField()
    patients = serializers.IntegerField()


class DatasetSplitSerializer(serializers.Serializer[Any]):
    split = serializers.ChoiceField([split.value for split in Split])
    patients = serializers.IntegerField()
    photos = serializers.IntegerField()
    options = serializers.DictField(
        child=serializers.IntegerField(),
        allow_null=True,
        help_text="Photos by label, for a choice. Null while you may still read the question.",
    )


class DatasetSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    target = serializers.CharField(help_text="The key of a question or of an attribute.")
    fingerprint = serializers.CharField()
    photos = serializers.IntegerField()
    flow = PatientFlowSerializer()
    left_out = ReasonSerializer(many=True, help_text="The flow in words, with each criterion.")
    questions = serializers.ListField(child=serializers.CharField(), help_text="With labels here.")
    splits = DatasetSplitSerializer(many=True)
    lapsed = serializers.BooleanField(help_text="A patient to learn from has lost consent since.")
    withdrawn_photos = serializers.IntegerField(help_text="Erased or without consent by now.")
    created_by = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()


def dataset_row(dataset: Dataset, viewer: Member) -> dict[str, Any]:
    splits = dataset.census["splits"]
    if is_blind(viewer, find_subject(viewer.study, dataset.target)):
        splits = [share | {"options": None} for share in splits]
    return {
        "id": dataset.pk,
        "target": dataset.target,
        "fingerprint": dataset.fingerprint,
        "photos": dataset.photos,
        "flow": dataset.census["flow"],
        "left_out": [{"reason": why, "patients": n} for why, n in left_out(dataset, viewer)],
        "questions": [question.key for question in dataset.manifest.questions],
        "splits": splits,
        "lapsed": Dataset.objects.filter(pk=dataset.pk).lapsed().exists(),
        "withdrawn_photos": dataset.withdrawn_photos(),
        "created_by": dataset.created_by and dataset.created_by.username,
        "created_at": dataset.created_at,
    }


@extend_schema_field(AnswerSerializer)
class AnswerField(serializers.Field[Any, Any, Any, Any]):
    def to_representation(self, value: answers.Answer) -> dict[str, Any]:
        return answers.to_json(value)


class DatasetItemSerializer(serializers.Serializer[Any]):
    photo = serializers.IntegerField(source="item.photo_id")
    split = serializers.ChoiceField([split.value for split in Split], source="item.split")
    labels = serializers.DictField(source="answers", child=AnswerField())


class TargetQuery(PageQuery):
    target = serializers.CharField(required=False, help_text="A question's or attribute's key.")


def of_target(rows: QuerySet[Any], query: dict[str, Any], field: str = "target") -> QuerySet[Any]:
    """The rows that a `TargetQuery` asks for, newest first."""
    return (rows.filter(**{field: query["target"]}) if "target" in query else rows).order_by("-id")


class DatasetsView(StudyView):
    class FreezeSerializer(serializers.Serializer[Any]):
        target = serializers.CharField()

    @allow(*RESEARCHERS)
    @extend_schema(parameters=[TargetQuery], responses=page_of(DatasetSerializer))
    def get(self, request: Request, study: str) -> Response:
        """The study's datasets, newest first."""
        query = parsed(TargetQuery, request.query_params)
        found = of_target(self.study.datasets.labeled().select_related("created_by"), query)
        return page_response(
            found,
            query,
            DatasetSerializer,
            lambda page: [dataset_row(d, self.member) for d in page],
        )

    @allow(*RESEARCHERS)
    @extend_schema(request=FreezeSerializer, responses=DatasetSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Freeze the final labels as they stand. Unchanged labels give the same dataset again.

        That of a choice also holds the photos' masks and boxes, so it serves any protocol.
        """
        subject = find_subject(self.study, parsed(self.FreezeSerializer, request.data)["target"])
        dataset = freeze(subject, self.user, drawn_beside(subject))
        return Response(DatasetSerializer(dataset_row(dataset, self.member)).data)


class DatasetView(StudyView):
    @allow(*RESEARCHERS)
    @extend_schema(responses=DatasetSerializer)
    def get(self, request: Request, study: str, dataset: int) -> Response:
        found = self.study.datasets.labeled().get(pk=dataset)
        return Response(DatasetSerializer(dataset_row(found, self.member)).data)


class DatasetItemsView(StudyView):
    @allow(*RESEARCHERS)
    @extend_schema(parameters=[PageQuery], responses=page_of(DatasetItemSerializer))
    def get(self, request: Request, study: str, dataset: int) -> Response:
        """Its photos and frozen labels, but for those that you may still read or lack consent."""
        query = parsed(PageQuery, request.query_params)
        found = self.study.datasets.labeled().get(pk=dataset)
        subject = find_subject(self.study, found.target)
        items = wholly_shown_to(self.member, subject, Item.objects.filter(dataset=found))
        return page_response(items.order_by("photo_id"), query, DatasetItemSerializer, with_answers)


urlpatterns = [
    study_path("datasets", DatasetsView),
    study_path("datasets/<int:dataset>", DatasetView),
    study_path("datasets/<int:dataset>/items", DatasetItemsView),
]
