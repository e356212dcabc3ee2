"""The papers' protocols, and what a run of one would use and lack."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.answers import Kind
from ml.messages import Refusal
from ml.protocols.binding import candidates
from ml.protocols.enrollment import patients_among
from ml.protocols.table import PROTOCOLS, find_protocol
from ml.recipes.contract import Budget
from server.api.datasets import RESEARCHERS, ReasonSerializer
from server.api.imports import MessageField
from server.api.parsing import LARGEST_ID, parsed
from server.api.views import StudyView, View, allow, study_path
from server.config.language import say
from server.evaluations.planning import Order, Prospect, likely_inputs, offer, prospect
from server.evaluations.sharing import training_workers
from server.registry.runs import LARGEST_SEED
from server.studies.models import Study

BUDGETS = [budget.value for budget in Budget]


class ProtocolPartSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="Its key in `use`.")
    about = MessageField()


class ProtocolInputSerializer(ProtocolPartSerializer):
    kind = serializers.ChoiceField([kind.value for kind in Kind])
    optional = serializers.BooleanField()
    attribute = serializers.BooleanField(help_text="A patient attribute serves as well.")


class ProtocolSettingSerializer(ProtocolPartSerializer):
    choices = serializers.ListField(child=serializers.CharField())


class ProtocolPlanSerializer(serializers.Serializer[Any]):
    cut = MessageField(allow_null=True, help_text="What it spares against the paper's schedule.")


class ProtocolSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = MessageField()
    about = MessageField()
    paper = serializers.CharField()
    deep = serializers.BooleanField(help_text="It trains networks, and gains from a GPU.")
    inputs = ProtocolInputSerializer(many=True, help_text="The first is the target.")
    roles = ProtocolPartSerializer(many=True, help_text="Classes, each played by an option.")
    settings = ProtocolSettingSerializer(many=True)
    plans = serializers.DictField(child=ProtocolPlanSerializer(), help_text="By budget.")


class RunOrderSerializer(serializers.Serializer[Any]):
    protocol = serializers.CharField(max_length=50)
    use = serializers.DictField(
        child=serializers.CharField(allow_blank=True, max_length=3000),
        default=dict,
        help_text="As `--use`: a key for an input, an option for a role, a choice for a setting, "
        "and under `options` those to keep, joined by commas.",
    )
    budget = serializers.ChoiceField(BUDGETS, default=Budget.STANDARD)
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, default=0)
    dataset = serializers.IntegerField(
        min_value=1,
        max_value=LARGEST_ID,
        allow_null=True,
        default=None,
        help_text="Without one, the labels are frozen as they stand.",
    )


def order_of(study: Study, request: Request) -> Order:
    given = parsed(RunOrderSerializer, request.data)
    dataset = given["dataset"] and study.datasets.labeled().get(pk=given["dataset"])
    return Order(given["protocol"], given["use"], Budget(given["budget"]), given["seed"], dataset)


class CandidateSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField())


class RunSizeSerializer(serializers.Serializer[Any]):
    patients = serializers.IntegerField(help_text="In the folds.")
    photos = serializers.IntegerField(help_text="In the folds.")
    test_patients = serializers.IntegerField()
    left_out = ReasonSerializer(many=True)
    stand_ins = serializers.IntegerField(help_text="Photos that get the live model's mask.")
    cpu_seconds = serializers.FloatField(help_text="The protocol's estimate, for one core.")
    seconds = serializers.FloatField(
        allow_null=True, help_text="For one worker, at the pace of the study's last such run."
    )
    estimate = MessageField()


class RunPreviewSerializer(serializers.Serializer[Any]):
    candidates = serializers.DictField(child=CandidateSerializer(many=True), help_text="By input.")
    use = serializers.DictField(
        child=serializers.CharField(), help_text="What the inputs and roles would be."
    )
    problems = serializers.ListField(child=MessageField(), help_text="It can start with none.")
    notes = serializers.ListField(child=MessageField())
    size = RunSizeSerializer(allow_null=True)
    workers = serializers.IntegerField(help_text="Training workers that are running.")


class ProtocolsView(View):
    @extend_schema(responses=ProtocolSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(ProtocolSerializer(list(map(find_protocol, PROTOCOLS)), many=True).data)


class RunPreviewView(StudyView):
    changes_nothing = True

    @allow(*RESEARCHERS)
    @extend_schema(request=RunOrderSerializer, responses=RunPreviewSerializer)
    def post(self, request: Request, study: str) -> Response:
        """What such a run would use, what it lacks, and how long it would take. Changes nothing."""
        order = order_of(self.study, request)
        offered = offer(self.study, order, self.member)
        inputs = find_protocol(order.protocol).inputs
        preview: dict[str, Any] = {
            "candidates": {
                each.name: candidates(each, offered.questions, offered.attributes)
                for each in inputs
            },
            "workers": training_workers(),
        }
        try:
            preview |= _told(prospect(self.study, order, offered, self.member))
        except Refusal as refusal:
            use = likely_inputs(order, offered)
            preview |= {"use": use, "problems": [refusal.message], "notes": [], "size": None}
        return Response(RunPreviewSerializer(preview).data)


def _told(found: Prospect) -> dict[str, Any]:
    enrollment = found.enrollment
    size = {
        "patients": patients_among(enrollment.development),
        "photos": len(enrollment.development),
        "test_patients": patients_among(enrollment.test),
        "left_out": [{"reason": say(why), "patients": count} for why, count in found.left_out()],
        "stand_ins": found.stand_ins,
        "cpu_seconds": found.cpu_seconds,
        "seconds": found.seconds,
        "estimate": found.estimate(),
    }
    use = {**found.binding.keys, **found.binding.roles}
    return {"use": use, "problems": enrollment.problems, "notes": enrollment.notes, "size": size}


urlpatterns = [
    path("protocols", ProtocolsView.as_view()),
    study_path("runs/preview", RunPreviewView),
]
