"""Uploads of photos, patient tables and labels. Each answers at once, with a result per item."""

import json
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.core.validators import MaxLengthValidator
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Message, Refusal
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.config.language import say
from server.config.text import ENCODINGS
from server.exchange.claims import Standing
from server.exchange.formats import READERS
from server.exchange.importer import Importer
from server.exchange.label_import import Plan, import_labels, parse_renames
from server.exchange.mapping import Choices
from server.exchange.matching import LONGEST_PATTERN, choose_rule
from server.exchange.patient_import import import_patients
from server.exchange.photo_import import add_photo, import_photos
from server.exchange.photo_plan import Origin
from server.exchange.results import Report, Verdict
from server.exchange.sources import Source, in_encoding, source_of_stream, source_unsent
from server.patients.consent import LONGEST_VERSION, Statement
from server.patients.models import Purpose
from server.patients.patients import LONGEST_SITE
from server.photos.models import LONGEST_DEVICE, Flag
from server.studies.models import Role
from server.studies.studies import find_question

MAX_REQUEST_BYTES = 2_000_000_000
LONGEST_PATH = 1000


class MessageField(serializers.CharField):
    def to_representation(self, value: Any) -> str:
        return say(value)


def files_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        help_text="Files or zips: at most 500, and 2 GB. Small batches answer sooner.",
        **options,
    )


class UploadSerializer(serializers.Serializer[Any]):
    files = files_field(allow_empty=False)
    paths = serializers.ListField(
        child=serializers.CharField(max_length=LONGEST_PATH, trim_whitespace=False),
        default=list,
        help_text="Each file's path below the chosen folder, in the order of `files`.",
    )


class JsonPart(serializers.JSONField):
    """A part of a form that holds JSON of the given shape."""

    def __init__(self, shape: serializers.Field[Any, Any, Any, Any], **options: Any) -> None:
        super().__init__(required=False, **options)
        self.shape = shape

    def to_internal_value(self, data: Any) -> Any:
        try:
            value = super().to_internal_value(data)
            # JSON can spell half of a character, which no answer could quote.
            json.dumps(value, ensure_ascii=False).encode()
        except (RecursionError, UnicodeError):
            self.fail("invalid")
        return self.shape.run_validation(value)


def text_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, **options)


def checksum_field() -> serializers.RegexField:
    return serializers.RegexField(r"^[0-9a-f]{64}$")


def encoding_field() -> serializers.ChoiceField:
    about = "Of a text table. Needed only where it could be Windows-1252 or GBK."
    return serializers.ChoiceField(ENCODINGS, required=False, help_text=about)


class MappingSerializer(serializers.Serializer[Any]):
    """How to read a patient table, where Glossa should not go by its names."""

    encoding = encoding_field()
    columns = JsonPart(
        serializers.DictField(child=serializers.CharField(allow_blank=True)),
        help_text='{header: target}. A target is a key, "new:number|choice|text", or "" for none.',
    )
    values = JsonPart(
        serializers.DictField(
            child=serializers.DictField(child=serializers.CharField(allow_blank=True))
        ),
        help_text='{header: {text: option}}, with "" for not recorded.',
    )


class OriginSerializer(MappingSerializer):
    patients = serializers.FileField(
        required=False, help_text="Whose each photo is. Send it with every batch."
    )
    by_folder = serializers.BooleanField(
        default=False, help_text="The folder that holds a photo is named after its patient."
    )
    pattern = text_field(
        max_length=LONGEST_PATTERN, help_text="Where the code stands in a name: `{patient}_*`."
    )
    device = text_field(max_length=LONGEST_DEVICE, help_text="In place of each file's camera.")
    external = serializers.CharField(
        default="", allow_blank=True, max_length=LONGEST_SITE, help_text="An all-test site."
    )
    consent = serializers.ListField(child=serializers.ChoiceField(Purpose.values), default=list)
    consent_ref = serializers.CharField(
        default="", allow_blank=True, help_text="Where the consent is on file; needed with it."
    )
    consent_date = serializers.DateField(required=False, help_text="Today, if not given.")
    consent_expiry = serializers.DateField(required=False)
    consent_version = text_field(max_length=LONGEST_VERSION, help_text="The form's version.")


class PhotoUploadSerializer(UploadSerializer, OriginSerializer):
    files = files_field(default=list)
    stored = JsonPart(
        serializers.DictField(child=checksum_field(), validators=[MaxLengthValidator(500)]),
        help_text="{path: SHA-256} in place of files that `imports/stored` says the study has.",
    )


class PatientUploadSerializer(MappingSerializer):
    table = serializers.FileField()
    standing = serializers.ChoiceField(
        [Standing.FINAL.value, Standing.READINGS.value],
        required=False,
        help_text="What the table's labels are; it needs a lead. Without it, they are left out.",
    )
    reader = text_field(help_text="Whose readings they are, unless a column says so.")


class LabelUploadSerializer(UploadSerializer):
    standing = serializers.ChoiceField(
        [standing.value for standing in Standing],
        required=False,
        help_text="`readings` needs `reader`, or a table with a reader column.",
    )
    reader = serializers.CharField(default="", allow_blank=True)
    question = serializers.CharField(default="", allow_blank=True)
    format = serializers.ChoiceField(list(READERS), required=False)
    map = serializers.ListField(
        child=serializers.CharField(max_length=500),
        default=list,
        help_text="THEIRS=OURS: what a label, option or reader of the files is called here.",
    )
    encoding = encoding_field()


class ImportResultSerializer(serializers.Serializer[Any]):
    file = serializers.CharField()
    row = serializers.IntegerField(allow_null=True)
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    message = MessageField(allow_null=True, help_text="A refusal's names its file and row.")
    flags = serializers.ListField(child=serializers.ChoiceField(Flag.Kind.values))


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
        unsent = [source_unsent(path, sha256=sha) for path, sha in form.get("stored", {}).items()]
        if not (sources := uploaded_sources(form) + unsent):
            raise serializers.ValidationError({"files": say(Message("Give at least one file."))})
        return _answer(import_photos(self.importer, sources, origin_of(form), batch=True))


class StoredPhotosView(StudyView):
    class ChecksumsSerializer(serializers.Serializer[Any]):
        sha256 = serializers.ListField(child=checksum_field(), max_length=500)

    changes_nothing = True

    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=ChecksumsSerializer, responses=ChecksumsSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Which of these files the study has. After a break, they need not travel again."""
        asked = parsed(self.ChecksumsSerializer, request.data)["sha256"]
        stored = self.study.photos.filter(sha256__in=asked).order_by("sha256")
        return Response({"sha256": list(stored.values_list("sha256", flat=True))})


class PatientPhotoView(UploadView):
    class CaptureSerializer(serializers.Serializer[Any]):
        photo = serializers.FileField(allow_empty_file=True)
        device = text_field(max_length=LONGEST_DEVICE, help_text="In place of the file's camera.")

    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=CaptureSerializer, responses=ImportResultSerializer)
    def post(self, request: Request, study: str, patient: int) -> Response:
        """Add one photo of this patient, as from a tablet's camera."""
        found, form = self.study.patients.get(pk=patient), self.form(self.CaptureSerializer)
        result = add_photo(self.importer, found, uploaded_source(form["photo"]), form["device"])
        return Response(ImportResultSerializer(result).data)


class PatientImportView(UploadView):
    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=PatientUploadSerializer, responses=ImportReportSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Add or update patients, with attributes, consent and labels, from a table."""
        form = self.form(PatientUploadSerializer)
        labels = Plan(_standing(form), form["reader"]) if _standing(form) else None
        if labels and not self.member.holds([Role.LEAD]):
            raise exceptions.PermissionDenied(say(Message("Only a lead imports labels.")))
        table = uploaded_table(form, "table")
        patients, given = import_patients(self.importer, table, choices_of(form), labels)
        return _answer(Report(patients.results + given.results, patients.notes + given.notes))


class LabelImportView(UploadView):
    @allow(Role.LEAD)
    @extend_schema(request=LabelUploadSerializer, responses=ImportReportSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Add a batch of masks, tables of choices or boxes, or another tool's labels."""
        form = self.form(LabelUploadSerializer)
        question = find_question(self.study, form["question"]) if form["question"] else None
        renames = parse_renames(form["map"])
        plan = Plan(_standing(form), form["reader"], question, form.get("format"), renames)
        files = [in_encoding(file, form.get("encoding", "")) for file in uploaded_sources(form)]
        return _answer(import_labels(self.importer, files, plan, batch=True))


def origin_of(form: dict[str, Any]) -> Origin:
    return Origin(
        patients=uploaded_table(form, "patients") if "patients" in form else None,
        external=form["external"],
        consent=_consent(form),
        rule=choose_rule(form["by_folder"], form["pattern"]),
        choices=choices_of(form),
        device=form["device"],
    )


def choices_of(form: dict[str, Any]) -> Choices:
    return Choices(form.get("columns", {}), form.get("values", {}))


def uploaded_table(form: dict[str, Any], name: str) -> Source:
    return in_encoding(uploaded_source(form[name]), form.get("encoding", ""))


def uploaded_source(file: UploadedFile, name: str = "") -> Source:
    return source_of_stream(name or file.name or "", file.size or 0, file)


def uploaded_sources(form: dict[str, Any]) -> list[Source]:
    files = form["files"]
    names = form["paths"] or [""] * len(files)
    if len(names) != len(files):
        raise serializers.ValidationError({"paths": say(Message("Give one path for each file."))})
    return [uploaded_source(file, name) for file, name in zip(files, names, strict=True)]


def _standing(form: dict[str, Any]) -> Standing | None:
    standing = Standing(form["standing"]) if "standing" in form else None
    if form["reader"] and standing not in (None, Standing.READINGS):
        raise serializers.ValidationError({"reader": say(Message("Only readings have a reader."))})
    return Standing.READINGS if form["reader"] else standing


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
        form_version=form["consent_version"],
    )


def _answer(report: Report) -> Response:
    counts = {verdict.value: report.count(verdict) for verdict in Verdict}
    body = {**counts, "results": report.results, "notes": report.notes}
    return Response(ImportReportSerializer(body).data)


urlpatterns = [
    study_path("imports/photos", PhotoImportView),
    study_path("imports/stored", StoredPhotosView),
    study_path("patients/<int:patient>/photos", PatientPhotoView),
    study_path("imports/patients", PatientImportView),
    study_path("imports/labels", LabelImportView),
]
