"""Uploads of photos, patient tables and labels. Each answers at once, with a result per item."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Message, Refusal
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.config.language import say
from server.exchange.formats import READERS
from server.exchange.importer import Importer
from server.exchange.label_import import Plan, Standing, import_labels
from server.exchange.patient_import import import_patients
from server.exchange.photo_import import Origin, import_photos
from server.exchange.results import Report, Verdict
from server.exchange.sources import Source, source_of_stream
from server.patients.consent import Statement
from server.patients.models import Purpose
from server.patients.patients import LONGEST_SITE
from server.studies.models import Role
from server.studies.studies import find_question

MAX_REQUEST_BYTES = 2_000_000_000


class MessageField(serializers.CharField):
    def to_representation(self, value: Any) -> str:
        return say(value)


class UploadSerializer(serializers.Serializer[Any]):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        allow_empty=False,
        help_text="Files or zips: at most 500, and 2 GB. Small batches answer sooner.",
    )
    paths = serializers.ListField(
        child=serializers.CharField(max_length=1000, trim_whitespace=False),
        default=list,
        help_text="Each file's path below the chosen folder, in the order of `files`.",
    )


class PhotoUploadSerializer(UploadSerializer):
    patients = serializers.FileField(
        required=False, help_text="Whose each photo is. Send it with every batch."
    )
    external = serializers.CharField(
        default="", allow_blank=True, max_length=LONGEST_SITE, help_text="An all-test site."
    )
    consent = serializers.ListField(child=serializers.ChoiceField(Purpose.values), default=list)
    consent_ref = serializers.CharField(
        default="", allow_blank=True, help_text="Where the consent is on file; needed with it."
    )
    consent_date = serializers.DateField(required=False, help_text="Today, if not given.")
    consent_expiry = serializers.DateField(required=False)


class PatientUploadSerializer(serializers.Serializer[Any]):
    table = serializers.FileField()


class LabelUploadSerializer(UploadSerializer):
    standing = serializers.ChoiceField(
        [standing.value for standing in Standing],
        required=False,
        help_text="`readings` needs `reader`, or a table with a reader column.",
    )
    reader = serializers.CharField(default="", allow_blank=True)
    question = serializers.CharField(default="", allow_blank=True)
    format = serializers.ChoiceField(list(READERS), required=False)


class ImportResultSerializer(serializers.Serializer[Any]):
    file = serializers.CharField()
    row = serializers.IntegerField(allow_null=True)
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    message = MessageField(allow_null=True, help_text="A refusal's names its file and row.")


class ImportReportSerializer(serializers.Serializer[Any]):
    added = serializers.IntegerField()
    updated = serializers.IntegerField()
    skipped = serializers.IntegerField()
    refused = serializers.IntegerField()
    results = ImportResultSerializer(many=True)
    notes = serializers.ListField(child=MessageField())


class UploadView(StudyView):
    parser_classes = [MultiPartParser]

    @property
    def importer(self) -> Importer:
        return Importer(self.study, self.member)

    def form(self, shape: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        # Django writes a body of any size to temporary files.
        length = self.request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > MAX_REQUEST_BYTES:
            raise Refusal(
                "The upload is larger than {most} GB. Send the folder in place of its zip.",
                most=MAX_REQUEST_BYTES // 10**9,
            )
        return parsed(shape, self.request.data)


class PhotoImportView(UploadView):
    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=PhotoUploadSerializer, responses=ImportReportSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Add a batch of photos. Sending a batch again adds nothing twice."""
        form = self.form(PhotoUploadSerializer)
        table = uploaded_source(form["patients"]) if "patients" in form else None
        origin = Origin(table, form["external"], _consent(form))
        return _answer(import_photos(self.importer, uploaded_sources(form), origin, batch=True))


class PatientImportView(UploadView):
    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=PatientUploadSerializer, responses=ImportReportSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Add or update patients, with attributes and consent, from a CSV or Excel table."""
        table = uploaded_source(self.form(PatientUploadSerializer)["table"])
        return _answer(import_patients(self.importer, table))


class LabelImportView(UploadView):
    @allow(Role.LEAD)
    @extend_schema(request=LabelUploadSerializer, responses=ImportReportSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Add a batch of masks, tables of choices or boxes, or an export's labels."""
        form = self.form(LabelUploadSerializer)
        standing = Standing(form["standing"]) if "standing" in form else None
        if form["reader"] and standing not in (None, Standing.READINGS):
            fault = say(Message("Only readings have a reader."))
            raise serializers.ValidationError({"reader": fault})
        question = find_question(self.study, form["question"]) if form["question"] else None
        plan = Plan(standing, form["reader"], question, form.get("format"))
        return _answer(import_labels(self.importer, uploaded_sources(form), plan, batch=True))


def uploaded_source(file: UploadedFile, name: str = "") -> Source:
    return source_of_stream(name or file.name or "", file.size or 0, file)


def uploaded_sources(form: dict[str, Any]) -> list[Source]:
    files = form["files"]
    names = form["paths"] or [""] * len(files)
    if len(names) != len(files):
        raise serializers.ValidationError({"paths": say(Message("Give one path for each file."))})
    return [uploaded_source(file, name) for file, name in zip(files, names, strict=True)]


def _consent(form: dict[str, Any]) -> Statement | None:
    if not form["consent"]:
        return None
    if not form["consent_ref"]:
        fault = say(Message("Say where the consent is on file."))
        raise serializers.ValidationError({"consent_ref": fault})
    return Statement(
        [Purpose(purpose) for purpose in form["consent"]],
        form["consent_ref"],
        date=form.get("consent_date", timezone.localdate()),
        expires=form.get("consent_expiry"),
    )


def _answer(report: Report) -> Response:
    counts = {verdict.value: report.count(verdict) for verdict in Verdict}
    body = {**counts, "results": report.results, "notes": report.notes}
    return Response(ImportReportSerializer(body).data)


urlpatterns = [
    study_path("imports/photos", PhotoImportView),
    study_path("imports/patients", PatientImportView),
    study_path("imports/labels", LabelImportView),
]
