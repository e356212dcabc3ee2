"""Consent: recording it singly or by table, taking it back, and the scanned forms."""

from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Refusal
from server.api.imports import MessageField, UploadView, encoding_field, uploaded_table
from server.api.parsing import LARGEST_ID, parsed
from server.api.patients import purposes_field
from server.api.views import StudyView, allow, study_path
from server.exchange.results import Verdict
from server.patients.consent import LONGEST_REFERENCE, LONGEST_VERSION, Statement
from server.patients.forms import attach_form, check_form_size, read_form, remove_form
from server.patients.models import ConsentForm, Patient, Purpose
from server.studies.models import Role, Study
from server.withdrawal.consent_table import import_consent
from server.withdrawal.preview import is_hidden
from server.withdrawal.withdrawing import record_statement

KEEPERS = (Role.LEAD, Role.COORDINATOR)
MEDIA_TYPES = {"pdf": "application/pdf", "jpg": "image/jpeg"}


class SomePatientsSerializer(serializers.Serializer[Any]):
    patients = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        min_length=1,
        max_length=500,
    )
    purposes = purposes_field(allow_empty=False)


def patients_of(study: Study, ids: list[int]) -> list[Patient]:
    patients = list(study.patients.filter(pk__in=ids))
    if unknown := set(ids) - {patient.pk for patient in patients}:
        raise Refusal("This study has no patient #{id}.", id=min(unknown))
    return patients


class ConsentHistoryView(StudyView):
    class ConsentEventSerializer(serializers.Serializer[Any]):
        purpose = serializers.ChoiceField(Purpose.values)
        given = serializers.BooleanField()
        date = serializers.DateField()
        expires = serializers.DateField(allow_null=True)
        reference = serializers.CharField(allow_blank=True)
        form_version = serializers.CharField(allow_blank=True)
        recorded_by = serializers.CharField(source="recorded_by.username", allow_null=True)
        created_at = serializers.DateTimeField()

    @allow(*KEEPERS)
    @extend_schema(responses=ConsentEventSerializer(many=True))
    def get(self, request: Request, study: str, patient: int) -> Response:
        """A patient's consent record, newest first."""
        events = self.study.patients.get(pk=patient).consent_events.select_related("recorded_by")
        return Response(self.ConsentEventSerializer(events.order_by("-pk"), many=True).data)


class ConsentView(StudyView):
    class StatementSerializer(SomePatientsSerializer):
        given = serializers.BooleanField(default=True, help_text="False takes consent back.")
        reference = serializers.CharField(
            max_length=LONGEST_REFERENCE, help_text="Where it is on file."
        )
        form_version = serializers.CharField(
            max_length=LONGEST_VERSION, allow_blank=True, required=False
        )
        date = serializers.DateField(required=False, help_text="Today, by default.")
        expires = serializers.DateField(required=False, allow_null=True, help_text="Its last day.")

    class RecordedSerializer(serializers.Serializer[Any]):
        patients = serializers.IntegerField(help_text="For how many it was not on record yet.")

    @allow(*KEEPERS)
    @extend_schema(request=StatementSerializer, responses=RecordedSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Record that patients gave consent, or took it back. It takes effect at once."""
        given = parsed(self.StatementSerializer, request.data)
        patients = patients_of(self.study, given.pop("patients"))
        recorded = record_statement(self.study, patients, Statement(**given), self.user)
        return Response({"patients": recorded})


class EnteredSerializer(serializers.Serializer[Any]):
    class ConsentLineSerializer(serializers.Serializer[Any]):
        class TabledStatementSerializer(serializers.Serializer[Any]):
            purposes = serializers.SerializerMethodField()
            date = serializers.DateField()
            expires = serializers.DateField(allow_null=True)
            reference = serializers.CharField()
            form_version = serializers.CharField(allow_blank=True)

            @extend_schema_field(purposes_field())
            def get_purposes(self, statement: Statement) -> list[str]:
                return [purpose.value for purpose in Purpose if purpose in statement.purposes]

        row = serializers.IntegerField()
        code = serializers.CharField(allow_blank=True)
        verdict = serializers.ChoiceField([v.value for v in Verdict if v is not Verdict.UPDATED])
        statement = TabledStatementSerializer(allow_null=True, help_text="How the row was read.")
        message = MessageField(allow_null=True)

    added = serializers.IntegerField(source="counts.added")
    skipped = serializers.IntegerField(source="counts.skipped")
    refused = serializers.IntegerField(source="counts.refused")
    lines = ConsentLineSerializer(many=True)
    notes = serializers.ListField(child=MessageField())


class ConsentImportView(UploadView):
    class ConsentUploadSerializer(serializers.Serializer[Any]):
        table = serializers.FileField()
        encoding = encoding_field()
        preview = serializers.BooleanField(default=False, help_text="Say what would be recorded.")

    @allow(*KEEPERS)
    @extend_schema(request=ConsentUploadSerializer, responses=EnteredSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Record enrolled patients' consent from a CSV or Excel table, a row for each form."""
        form = self.form(self.ConsentUploadSerializer)
        self.changes_nothing = form["preview"]
        table = uploaded_table(form, "table")
        entered = import_consent(self.importer, table, preview=form["preview"])
        return Response(EnteredSerializer(entered).data)


class ConsentFormSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    reference = serializers.CharField(allow_blank=True)
    type = serializers.ChoiceField(ConsentForm.Type.values)
    size = serializers.IntegerField(help_text="In bytes.")
    added_by = serializers.CharField(source="added_by.username", allow_null=True)
    created_at = serializers.DateTimeField()


class ConsentFormsView(UploadView):
    class ScanSerializer(serializers.Serializer[Any]):
        scan = serializers.FileField(help_text="A PDF or a picture, of at most 20 MB.")
        reference = serializers.CharField(
            max_length=LONGEST_REFERENCE, allow_blank=True, default="", help_text="Its consent's."
        )

    @allow(*KEEPERS)
    @extend_schema(responses=ConsentFormSerializer(many=True))
    def get(self, request: Request, study: str, patient: int) -> Response:
        """A patient's scanned consent forms, newest first."""
        forms = self.study.patients.get(pk=patient).forms.select_related("added_by")
        return Response(ConsentFormSerializer(forms.order_by("-pk"), many=True).data)

    @allow(*KEEPERS)
    @extend_schema(request=ScanSerializer, responses={201: ConsentFormSerializer})
    def post(self, request: Request, study: str, patient: int) -> Response:
        """Attach the scan of a signed form."""
        found = self.study.patients.get(pk=patient)
        given = self.form(self.ScanSerializer)
        check_form_size(given["scan"].size)
        form = attach_form(found, given["scan"].read(), given["reference"], self.user)
        return Response(ConsentFormSerializer(form).data, 201)


class ConsentFormView(StudyView):
    @allow(*KEEPERS)
    @extend_schema(responses={(200, kind): OpenApiTypes.BINARY for kind in MEDIA_TYPES.values()})
    def get(self, request: Request, study: str, patient: int, form: int) -> HttpResponse:
        """Download a scan. It bears the patient's name, so each download is audited."""
        found = self.study.patients.get(pk=patient).forms.get(pk=form)
        if is_hidden(self.member, [found.patient]):
            raise Refusal(
                "You may still read this patient's photos, and the form says who they are. Ask a "
                "coordinator who does not read."
            )
        # A PDF can hold a script, so the browser saves it and never runs it as our page.
        disposition = content_disposition_header(True, f"consent-form-{form}.{found.type}")
        return HttpResponse(
            read_form(found, self.user),
            content_type=MEDIA_TYPES[found.type],
            headers={"Content-Disposition": disposition},
        )

    @allow(*KEEPERS)
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, patient: int, form: int) -> Response:
        """Delete a scan that was attached by mistake. The consent record stays."""
        remove_form(self.study.patients.get(pk=patient).forms.get(pk=form), self.user)
        return Response(status=204)


urlpatterns = [
    study_path("consent", ConsentView),
    study_path("imports/consent", ConsentImportView),
    study_path("patients/<int:patient>/consent", ConsentHistoryView),
    study_path("patients/<int:patient>/forms", ConsentFormsView),
    study_path("patients/<int:patient>/forms/<int:form>", ConsentFormView),
]
