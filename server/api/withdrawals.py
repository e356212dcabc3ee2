"""What a withdrawal would touch, erasing a patient, and the receipts."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Refusal
from server.api.consents import KEEPERS, SomePatientsSerializer, patients_of
from server.api.imports import MessageField
from server.api.languages import LanguageQuery, in_language
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.audit.models import Event
from server.config.language import say
from server.config.policy import HEADER, REPORT_POLICY
from server.labeling import browsing
from server.patients.releases import Release
from server.withdrawal.erasing import erase
from server.withdrawal.models import Erasure
from server.withdrawal.preview import preview
from server.withdrawal.receipts import earlier_releases, receipt, release_in_words, remarks


def _ids(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=help_text)


class ImpactSerializer(serializers.Serializer[Any]):
    class DescendantSerializer(serializers.Serializer[Any]):
        id = serializers.IntegerField()
        target = serializers.CharField()
        version = serializers.IntegerField()
        live = serializers.BooleanField()

    photos = serializers.IntegerField()
    forms = serializers.IntegerField(help_text="Scanned consent forms.")
    readings = serializers.IntegerField()
    labels = serializers.IntegerField()
    datasets = _ids("Those that hold a photo of theirs.")
    models = DescendantSerializer(many=True, help_text="All that descend from their data.")
    pretrainings = _ids("Those that learned from their photos.")
    runs = _ids("Protocol runs on those datasets.")
    jobs = _ids("Running jobs that may hold them.")
    lookalikes = _ids("Other patients' photos that are flagged as near-duplicates of theirs.")


class WithdrawalPreviewView(StudyView):
    changes_nothing = True

    class WithdrawalPlanSerializer(SomePatientsSerializer):
        erase = serializers.BooleanField(default=False, help_text="It ends every purpose.")

    class WithdrawalPreviewSerializer(serializers.Serializer[Any]):
        effects = serializers.ListField(child=MessageField())
        impact = ImpactSerializer(allow_null=True, help_text="Null while you may read them.")

    @allow(*KEEPERS)
    @extend_schema(request=WithdrawalPlanSerializer, responses=WithdrawalPreviewSerializer)
    def post(self, request: Request, study: str) -> Response:
        """What withdrawing these purposes, or erasing, would touch. Nothing changes."""
        plan = parsed(self.WithdrawalPlanSerializer, request.data)
        patients = patients_of(self.study, plan["patients"])
        found = preview(self.study, patients, plan["purposes"], self.member, erase=plan["erase"])
        return Response(self.WithdrawalPreviewSerializer(found).data)


class EarlierReleaseSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField([release.value for release in Release])
    at = serializers.DateTimeField(source="created_at")
    text = serializers.SerializerMethodField()

    def get_text(self, event: Event) -> str:
        return say(release_in_words(event))


class ErasureSerializer(serializers.Serializer[Erasure]):
    id = serializers.IntegerField()
    patient = serializers.IntegerField(source="patient_id")
    by = serializers.CharField(source="by.username", allow_null=True)
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(
        allow_null=True, help_text="Null until a worker has cleared what the deletion left behind."
    )
    obstacle = MessageField(allow_null=True, help_text="Why the last try did not finish it.")
    impact = ImpactSerializer()
    releases = serializers.SerializerMethodField(help_text="What left with the patient in it.")
    remarks = serializers.SerializerMethodField()

    @extend_schema_field(EarlierReleaseSerializer(many=True))
    def get_releases(self, erasure: Erasure) -> Any:
        return EarlierReleaseSerializer(earlier_releases(erasure), many=True).data

    def get_remarks(self, erasure: Erasure) -> list[str]:
        return [say(remark) for remark in remarks(erasure)]


class PatientErasureView(StudyView):
    class ConfirmationSerializer(serializers.Serializer[Any]):
        confirm = serializers.CharField(help_text='Their code, or where that is hidden, "#ID".')

    @allow(*KEEPERS)
    @extend_schema(request=ConfirmationSerializer, responses={202: ErasureSerializer})
    def post(self, request: Request, study: str, patient: int) -> Response:
        """Withdraw all consent and erase the patient, for good. Ask until it is finished."""
        found = browsing.patients(self.member).get(pk=patient)
        name = browsing.patient_row(found).code or f"#{patient}"
        if parsed(self.ConfirmationSerializer, request.data)["confirm"] != name.strip():
            raise Refusal("Nothing was erased. To confirm, type the patient's code exactly.")
        return Response(ErasureSerializer(erase(found, self.user)).data, 202)


class ErasuresView(StudyView):
    @allow(*KEEPERS)
    @extend_schema(parameters=[PageQuery], responses=page_of(ErasureSerializer))
    def get(self, request: Request, study: str) -> Response:
        """The study's erasures, newest first."""
        found = self.study.erasures.select_related("by", "job").order_by("-pk")
        return page_response(found, parsed(PageQuery, request.query_params), ErasureSerializer)


class ErasureView(StudyView):
    @allow(*KEEPERS)
    @extend_schema(responses=ErasureSerializer)
    def get(self, request: Request, study: str, erasure: int) -> Response:
        return Response(ErasureSerializer(self.study.erasures.get(pk=erasure)).data)


class ReceiptView(StudyView):
    @allow(*KEEPERS)
    @extend_schema(parameters=[LanguageQuery], responses={(200, "text/html"): OpenApiTypes.BINARY})
    def get(self, request: Request, study: str, erasure: int) -> HttpResponse:
        """The receipt, as a page to print."""
        with in_language(request):
            page = receipt(self.study.erasures.get(pk=erasure))
        return HttpResponse(page, headers={HEADER: REPORT_POLICY})


urlpatterns = [
    study_path("consent/preview", WithdrawalPreviewView),
    study_path("patients/<int:patient>/erase", PatientErasureView),
    study_path("erasures", ErasuresView),
    study_path("erasures/<int:erasure>", ErasureView),
    study_path("erasures/<int:erasure>/receipt", ReceiptView),
]
