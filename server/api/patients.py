"""Patients and their consent."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Refusal
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import LARGEST_ID, parsed
from server.api.views import StudyView, allow, study_path
from server.labeling import browsing
from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose, Split
from server.patients.patients import LONGEST_CODE, LONGEST_SITE, enroll, set_attributes
from server.registry.live import retire_lapsed
from server.studies.models import STAFF, Role


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "number"}]})
class ValueField(serializers.CharField):
    """An attribute's value: text, or a number that stays one."""

    def to_internal_value(self, data: Any) -> Any:
        return data if type(data) in (int, float) else super().to_internal_value(data)

    def to_representation(self, value: Any) -> Any:
        return value


def attributes_field(**options: Any) -> serializers.DictField:
    return serializers.DictField(child=ValueField(allow_null=True), **options)


def purposes_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(Purpose.values), **options)


class PatientSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    hidden = serializers.BooleanField(help_text="One may still read a photo of this patient.")
    purposes = purposes_field(help_text="What the patient consents to today.")
    code = serializers.CharField(allow_null=True)
    attributes = attributes_field(allow_null=True)
    site = serializers.CharField(allow_null=True)
    external = serializers.BooleanField(allow_null=True)
    split = serializers.ChoiceField(Split.values, allow_null=True)


class PatientResource(StudyView):
    def show(self, patient: int, status: int = 200) -> Response:
        row = browsing.patient_row(browsing.patients(self.member).get(pk=patient))
        return Response(PatientSerializer(row).data, status=status)


class PatientsView(PatientResource):
    class PatientQuery(PageQuery):
        search = serializers.CharField(
            required=False, allow_blank=True, help_text="Part of a code."
        )
        lacks = serializers.ChoiceField(
            Purpose.values, required=False, help_text="Only those without this consent."
        )

    class NewPatientSerializer(serializers.Serializer[Any]):
        code = serializers.CharField(max_length=LONGEST_CODE)
        attributes = attributes_field(required=False)
        site = serializers.CharField(max_length=LONGEST_SITE, allow_blank=True, required=False)
        external = serializers.BooleanField(required=False)

    @allow(*STAFF)
    @extend_schema(parameters=[PatientQuery], responses=page_of(PatientSerializer))
    def get(self, request: Request, study: str) -> Response:
        query = parsed(self.PatientQuery, request.query_params)
        found = browsing.patients(
            self.member, search=query.get("search", ""), lacks=query.get("lacks")
        )
        return page_response(
            found, query, PatientSerializer, lambda page: map(browsing.patient_row, page)
        )

    @allow(Role.COORDINATOR)
    @extend_schema(request=NewPatientSerializer, responses={201: PatientSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Enroll a patient. They have no consent until it is recorded."""
        patient = enroll(
            self.study, by=self.user, **parsed(self.NewPatientSerializer, request.data)
        )
        return self.show(patient.pk, status=201)


class PatientView(PatientResource):
    class AttributeChangesSerializer(serializers.Serializer[Any]):
        attributes = attributes_field(help_text="Null clears one; those left out stay.")

    @allow(*STAFF)
    @extend_schema(responses=PatientSerializer)
    def get(self, request: Request, study: str, patient: int) -> Response:
        return self.show(patient)

    @allow(Role.COORDINATOR)
    @extend_schema(request=AttributeChangesSerializer, responses=PatientSerializer)
    def patch(self, request: Request, study: str, patient: int) -> Response:
        changes = parsed(self.AttributeChangesSerializer, request.data)["attributes"]
        set_attributes(self.study.patients.get(pk=patient), changes, self.user)
        return self.show(patient)


class ConsentHistoryView(StudyView):
    class ConsentEventSerializer(serializers.Serializer[Any]):
        purpose = serializers.ChoiceField(Purpose.values)
        given = serializers.BooleanField()
        date = serializers.DateField()
        expires = serializers.DateField(allow_null=True)
        reference = serializers.CharField(allow_blank=True)
        recorded_by = serializers.CharField(source="recorded_by.username", allow_null=True)
        created_at = serializers.DateTimeField()

    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(responses=ConsentEventSerializer(many=True))
    def get(self, request: Request, study: str, patient: int) -> Response:
        """A patient's consent record, newest first."""
        events = self.study.patients.get(pk=patient).consent_events.select_related("recorded_by")
        return Response(self.ConsentEventSerializer(events.order_by("-pk"), many=True).data)


class ConsentView(StudyView):
    class StatementSerializer(serializers.Serializer[Any]):
        patients = serializers.ListField(
            child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
            min_length=1,
            max_length=500,
        )
        purposes = purposes_field(allow_empty=False)
        given = serializers.BooleanField(default=True, help_text="False takes consent back.")
        reference = serializers.CharField(max_length=200, help_text="Where it is on file.")
        date = serializers.DateField(required=False, help_text="Today, by default.")
        expires = serializers.DateField(required=False, allow_null=True, help_text="Its last day.")

    class RecordedSerializer(serializers.Serializer[Any]):
        patients = serializers.IntegerField(help_text="For how many it was not on record yet.")

    @allow(Role.COORDINATOR)
    @extend_schema(request=StatementSerializer, responses=RecordedSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Record that patients gave consent, or took it back. It takes effect at once."""
        given = parsed(self.StatementSerializer, request.data)
        ids = set(given.pop("patients"))
        patients = self.study.patients.filter(pk__in=ids).order_by("pk")
        if unknown := ids - {patient.pk for patient in patients}:
            raise Refusal("This study has no patient #{id}.", id=min(unknown))
        statement = Statement(**given)
        with transaction.atomic():
            recorded = sum(record_consent(patient, statement, self.user) for patient in patients)
        retire_lapsed(self.study)
        return Response({"patients": recorded})


urlpatterns = [
    study_path("patients", PatientsView),
    study_path("patients/<int:patient>", PatientView),
    study_path("patients/<int:patient>/consent", ConsentHistoryView),
    study_path("consent", ConsentView),
]
