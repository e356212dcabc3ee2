"""Trained models: training one, making it live, and taking it away."""

from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.answers import Kind
from ml.recipes.contract import Budget
from ml.reports.document import NOT_A_DEVICE
from server.api.datasets import RESEARCHERS, DatasetSerializer, TargetQuery, dataset_row, of_target
from server.api.jobs import JobSerializer, StoredMessageField
from server.api.paging import page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.config.language import say
from server.patients.releases import Release, record_release
from server.registry.description import lineage, model_card, settings_for
from server.registry.files import ONNX, check_stored
from server.registry.live import check_usable, demote, promote
from server.registry.models import Model, with_lapsed
from server.registry.overview import cautions, check_may_run, subject_of, teachers
from server.registry.retraining import retrain
from server.registry.runs import LARGEST_SEED, Order, Promotion


class EstimateSerializer(serializers.Serializer[Any]):
    """A value with its 95% interval, resampled by patient. `n` counts patients."""

    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()
    n = serializers.IntegerField()


class ScoresSerializer(serializers.Serializer[Any]):
    primary = serializers.CharField(help_text="The metric that decides; higher is better.")
    metrics = serializers.DictField(child=EstimateSerializer())


class NoticeField(serializers.CharField):
    """The line that goes with every result."""

    def get_attribute(self, instance: Any) -> str:
        return say(NOT_A_DEVICE)


class VersionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    target = serializers.CharField(help_text="The key of a question or of an attribute.")
    version = serializers.IntegerField()
    kind = serializers.ChoiceField([kind.value for kind in Kind], source="card.target.kind")
    recipe = serializers.CharField(source="card.trace.recipe")
    budget = serializers.CharField(source="card.trace.budget")
    live = serializers.BooleanField()
    provisional = serializers.BooleanField(source="card.provisional")
    lapsed = serializers.BooleanField(help_text="A patient whom it descends from has lost consent.")
    photos = serializers.IntegerField(source="card.photos", help_text="Trained on.")
    patients = serializers.IntegerField(source="card.patients", help_text="Trained on.")
    validation = ScoresSerializer(
        source="card.validation", allow_null=True, help_text="Null if it is provisional."
    )
    test = ScoresSerializer(source="card.test", allow_null=True, help_text="Null: not yet scored.")
    verdict = StoredMessageField(help_text="How it compared with the model that was live.")
    dataset = serializers.IntegerField(source="dataset_id")
    automatic = serializers.BooleanField()
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    created_at = serializers.DateTimeField()
    notice = NoticeField()


class TraceSerializer(serializers.Serializer[Any]):
    fingerprint = serializers.CharField()
    recipe = serializers.CharField()
    budget = serializers.CharField()
    seed = serializers.IntegerField()
    weights = serializers.CharField()
    versions = serializers.DictField(child=serializers.CharField())
    device = serializers.CharField()


class AncestorSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(
        ["start", "mask"], help_text="Training went on from it, or it stood in for missing masks."
    )
    id = serializers.IntegerField(source="model.pk")
    target = serializers.CharField(source="model.target")
    version = serializers.IntegerField(source="model.version")


class VersionDetailSerializer(VersionSerializer):
    trace = TraceSerializer(source="card.trace")
    settings = serializers.SerializerMethodField(help_text="Null while you may still read it.")
    lineage = serializers.SerializerMethodField()
    pretraining = serializers.IntegerField(
        source="pretraining_id", allow_null=True, help_text="What stood in for the public weights."
    )
    choice_of_weights = StoredMessageField(
        allow_null=True, help_text="Why it did or did not start from the study's pretraining."
    )
    trained_on = serializers.SerializerMethodField()
    cautions = serializers.SerializerMethodField()
    has_onnx = serializers.SerializerMethodField()

    def get_settings(self, model: Model) -> dict[str, Any] | None:
        settings = settings_for(model, self.context["viewer"])
        return None if settings is None else dict(settings)

    @extend_schema_field(AncestorSerializer(many=True))
    def get_lineage(self, model: Model) -> Any:
        return AncestorSerializer(lineage(model), many=True).data

    @extend_schema_field(DatasetSerializer)
    def get_trained_on(self, model: Model) -> Any:
        return DatasetSerializer(dataset_row(model.dataset, self.context["viewer"])).data

    def get_cautions(self, model: Model) -> list[str]:
        return [say(caution) for caution in cautions(model, self.context["viewer"])]

    def get_has_onnx(self, model: Model) -> bool:
        return model.files.filter(name=ONNX).exists()


class TrainingSerializer(serializers.Serializer[Any]):
    target = serializers.CharField(help_text="The key of a question or of an attribute.")
    recipe = serializers.CharField(
        allow_null=True, default=None, help_text="By default the live model's, or else the first."
    )
    budget = serializers.ChoiceField([b.value for b in Budget], default=Budget.STANDARD.value)
    promote = serializers.ChoiceField(
        [p.value for p in Promotion],
        default=Promotion.UNLESS_WORSE.value,
        help_text="When it goes live. Worse means than the live one, on validation patients.",
    )
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, default=0)
    fresh = serializers.BooleanField(default=False, help_text="Do not go on from the live model.")


class ModelsView(StudyView):
    @allow(*RESEARCHERS)
    @extend_schema(parameters=[TargetQuery], responses=page_of(VersionSerializer))
    def get(self, request: Request, study: str) -> Response:
        """The study's models, newest first."""
        query = parsed(TargetQuery, request.query_params)
        found = of_target(self.study.models.select_related("created_by"), query)
        return page_response(found, query, VersionSerializer, with_lapsed)

    @allow(*RESEARCHERS)
    @extend_schema(request=TrainingSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Freeze a dataset, then train and score. The job's result has `model` and `live`."""
        order = Order.from_json(parsed(TrainingSerializer, request.data))
        return Response(JobSerializer(retrain(self.study, order, self.user)).data, 202)


class OneModelView(StudyView):
    @property
    def model(self) -> Model:
        return self.study.models.get(pk=self.kwargs["model"])

    def detail(self) -> Response:
        return Response(VersionDetailSerializer(self.model, context={"viewer": self.member}).data)

    def file_name(self, suffix: str) -> str:
        model = self.model
        return f"{self.study.key}-{model.target}-v{model.version}{suffix}"


class ModelView(OneModelView):
    @allow(*RESEARCHERS)
    @extend_schema(responses=VersionDetailSerializer)
    def get(self, request: Request, study: str, model: int) -> Response:
        """A model with its trace, its lineage, and what to know before trusting it."""
        return self.detail()


class ModelPromotionView(OneModelView):
    @allow(*RESEARCHERS)
    @extend_schema(request=None, responses=VersionDetailSerializer)
    def post(self, request: Request, study: str, model: int) -> Response:
        """Make it the live model. With an older version, this rolls back."""
        promote(self.model, self.user)
        return self.detail()


class ModelDemotionView(OneModelView):
    @allow(*RESEARCHERS)
    @extend_schema(request=None, responses=VersionDetailSerializer)
    def post(self, request: Request, study: str, model: int) -> Response:
        """Take it out of use, with its proposals. No model is live until the next."""
        demote(self.model, self.user)
        return self.detail()


class ModelCardView(OneModelView):
    @allow(*RESEARCHERS)
    @extend_schema(responses={(200, "text/html"): OpenApiTypes.BINARY})
    def get(self, request: Request, study: str, model: int) -> HttpResponse:
        """Download the model card, a page to print or to attach to a paper."""
        disposition = content_disposition_header(True, self.file_name(".html"))
        card = model_card(self.model, self.member)
        return HttpResponse(card, headers={"Content-Disposition": disposition})


class ModelOnnxView(OneModelView):
    @allow(*RESEARCHERS)
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, study: str, model: int) -> FileResponse:
        """Download the network, for a model that has one."""
        found = self.model
        check_usable(found)
        check_may_run(subject_of(found), self.member)
        file = found.files.get(name=ONNX)
        check_stored(file)
        record_release(self.study.pk, self.user, Release.MODEL, teachers(found), model=found.pk)
        content = default_storage.open(file.stored)
        return FileResponse(content, as_attachment=True, filename=self.file_name(".onnx"))


urlpatterns = [
    study_path("models", ModelsView),
    study_path("models/<int:model>", ModelView),
    study_path("models/<int:model>/promote", ModelPromotionView),
    study_path("models/<int:model>/demote", ModelDemotionView),
    study_path("models/<int:model>/card", ModelCardView),
    study_path("models/<int:model>/onnx", ModelOnnxView),
]
