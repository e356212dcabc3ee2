"""Patients and their attributes."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.dataset.manifest import Split
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.audit.models import Thing
from server.audit.views import audit_view
from server.labeling import browsing
from server.patients.models import Patient, Purpose
from server.patients.patients import LONGEST_CODE, LONGEST_SITE, enroll, set_attributes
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
    split = serializers.ChoiceField([split.value for split in Split], allow_null=True)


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

        def rows(page: list[Patient]) -> list[browsing.PatientRow]:
            ids = [patient.pk for patient in page]
            audit_view(self.study.pk, self.user, "list.view", Thing.PATIENT, ids)
            return [browsing.patient_row(patient) for patient in page]

        return page_response(found, query, PatientSerializer, rows)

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


urlpatterns = [
    study_path("patients", PatientsView),
    study_path("patients/<int:patient>", PatientView),
]
