"""What an import would do, before anything is stored."""

import json
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Refusal
from server.api.imports import (
    LONGEST_PATH,
    ImportResultSerializer,
    MappingSerializer,
    MessageField,
    OriginSerializer,
    UploadSerializer,
    UploadView,
    choices_of,
    files_field,
    origin_of,
    uploaded_source,
    uploaded_sources,
    uploaded_table,
)
from server.api.views import allow, study_path
from server.exchange.identifying import Identifier
from server.exchange.photo_plan import preview_photos
from server.exchange.sources import Source, plain_name, read_named, source_of_end, source_unsent
from server.exchange.table_preview import preview_table
from server.studies.models import Role

MOST_LISTED = 200_000
LARGEST_LISTING = 40_000_000
LARGEST_FILE = 2**50


class TablePreviewSerializer(serializers.Serializer[Any]):
    class MappedColumnSerializer(serializers.Serializer[Any]):
        class MappedValueSerializer(serializers.Serializer[Any]):
            text = serializers.CharField()
            count = serializers.IntegerField()
            option = serializers.CharField(
                allow_null=True, help_text="Null: it matches none. Empty: not recorded."
            )

        header = serializers.CharField()
        target = serializers.CharField(
            allow_null=True, help_text="Empty: left out. Null: someone must choose."
        )
        identifies = serializers.ChoiceField(
            [kind.value for kind in Identifier], allow_null=True, help_text="Why it is left out."
        )
        remark = MessageField(allow_null=True)
        samples = serializers.ListField(child=serializers.CharField())
        values = MappedValueSerializer(many=True, help_text="For a column of options.")

    columns = MappedColumnSerializer(many=True)
    obstacles = serializers.ListField(child=MessageField(), help_text="Each stops the import.")
    notes = serializers.ListField(child=MessageField())
    new_patients = serializers.IntegerField()
    known_patients = serializers.IntegerField()
    labels = serializers.IntegerField()
    problems = serializers.ListField(child=MessageField(), help_text="What would be refused.")
    changes = serializers.ListField(child=MessageField(), help_text="What the study has otherwise.")


class PhotoPreviewSerializer(serializers.Serializer[Any]):
    class PlacedPhotoSerializer(serializers.Serializer[Any]):
        file = serializers.CharField()
        patient = serializers.CharField()
        known = serializers.BooleanField(help_text="The study has this patient already.")

    photos = PlacedPhotoSerializer(many=True)
    patients = serializers.IntegerField()
    new_patients = serializers.IntegerField()
    results = ImportResultSerializer(many=True, help_text="Files that would not be taken.")
    notes = serializers.ListField(child=MessageField())


class TablePreviewView(UploadView):
    class TableToPreviewSerializer(MappingSerializer):
        table = serializers.FileField()

    changes_nothing = True

    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=TableToPreviewSerializer, responses=TablePreviewSerializer)
    def post(self, request: Request, study: str) -> Response:
        """What each column and value of a patient table stands for, and what would be refused."""
        form = self.form(self.TableToPreviewSerializer)
        preview = preview_table(self.importer, uploaded_table(form, "table"), choices_of(form))
        return Response(TablePreviewSerializer(preview).data)


class PhotoPreviewView(UploadView):
    class PhotosToPreviewSerializer(UploadSerializer, OriginSerializer):
        files = files_field(default=list)
        listing = serializers.FileField(
            required=False,
            help_text="JSON, {path: bytes}, of files that are not sent. Of a zip that is listed "
            "here, `files` need hold only the end, where its own list is.",
        )

    changes_nothing = True

    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=PhotosToPreviewSerializer, responses=PhotoPreviewSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Whose each photo would be. It goes by names, so the photos need not be sent."""
        form = self.form(self.PhotosToPreviewSerializer)
        sizes = _sizes(uploaded_source(form["listing"])) if "listing" in form else {}
        sources = []
        for sent, file in zip(uploaded_sources(form), form["files"], strict=True):
            size = sizes.pop(sent.name, 0)
            is_end = size > sent.size
            sources.append(source_of_end(sent.name, size, file, sent.size) if is_end else sent)
        sources += [source_unsent(path, size) for path, size in sizes.items()]
        preview = preview_photos(self.importer, sources, origin_of(form))
        return Response(PhotoPreviewSerializer(preview).data)


def _sizes(listing: Source) -> dict[str, int]:
    """A file, because a form's fields are too few for thousands of names."""
    try:
        sizes = json.loads(read_named(listing)) if listing.size <= LARGEST_LISTING else None
    except (ValueError, RecursionError):
        sizes = None
    if not (
        isinstance(sizes, dict)
        and len(sizes) <= MOST_LISTED
        and all(0 < len(path) <= LONGEST_PATH for path in sizes)
        and all(type(size) is int and 0 <= size < LARGEST_FILE for size in sizes.values())
    ):
        raise Refusal(
            "The listing must give the size of each path, for at most {most} files. Upload a "
            "larger folder in parts.",
            most=MOST_LISTED,
        )
    return {plain_name(path): size for path, size in sizes.items()}


urlpatterns = [
    study_path("imports/patients/preview", TablePreviewView),
    study_path("imports/photos/preview", PhotoPreviewView),
]
