"""The photo browser."""

from functools import partial
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.dataset.manifest import Split
from server.api.cases import CaseSerializer, RowSerializer
from server.api.paging import PageQuery, filters_of, page_of, page_response
from server.api.parsing import LARGEST_ID, parsed
from server.api.pictures import jpeg, picture_schema, size_asked
from server.api.views import StudyView, allow, study_path
from server.labeling import browsing
from server.labeling.models import Status
from server.patients.models import Purpose, consents
from server.photos.models import Choice, Flag
from server.photos.pictures import picture
from server.studies.models import STAFF


class PhotoSerializer(RowSerializer):
    """Name, patient and device are null while one may still read any of the photo's cases."""

    class PhotoPatientSerializer(serializers.Serializer[Any]):
        id = serializers.IntegerField()
        code = serializers.CharField()
        split = serializers.ChoiceField([split.value for split in Split])

    id = serializers.IntegerField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    consented = serializers.BooleanField(help_text="Without `label` consent: no picture, no cases.")
    name = serializers.CharField(allow_null=True)
    patient = PhotoPatientSerializer(allow_null=True)
    cases = CaseSerializer(many=True)
    device = serializers.CharField(allow_null=True, help_text="Empty where it is unknown.")
    flags = serializers.ListField(child=serializers.ChoiceField(Flag.Kind.values))
    decision = serializers.ChoiceField(["", *Choice.values], help_text="The coordinator's.")
    withheld = serializers.BooleanField(
        help_text="Excluded, or an undecided near-duplicate across splits. It then has no cases."
    )


class PhotosView(StudyView):
    class PhotoQuery(PageQuery):
        search = serializers.CharField(
            required=False, allow_blank=True, help_text="Part of a name or a patient's code."
        )
        patient = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
        split = serializers.ChoiceField([split.value for split in Split], required=False)
        question = serializers.CharField(required=False, help_text="Narrows status and choice.")
        status = serializers.ChoiceField(Status.values, required=False)
        choice = serializers.CharField(required=False, help_text="The final option.")
        lacks = serializers.ChoiceField(
            Purpose.values, required=False, help_text="Only those without this consent."
        )
        before = serializers.IntegerField(
            required=False,
            min_value=1,
            max_value=LARGEST_ID,
            help_text="A photo's id. The last of a page gives the next, at the cost of the first.",
        )

    @allow(*STAFF)
    @extend_schema(parameters=[PhotoQuery], responses=page_of(PhotoSerializer))
    def get(self, request: Request, study: str) -> Response:
        """Photos with their labels, newest first."""
        query = parsed(self.PhotoQuery, request.query_params)
        found = browsing.photo_ids(self.member, **filters_of(query))
        rows = partial(browsing.photo_rows, self.member)
        return page_response(found, query, PhotoSerializer, rows)


class PhotoView(StudyView):
    @allow(*STAFF)
    @extend_schema(responses=PhotoSerializer)
    def get(self, request: Request, study: str, photo: int) -> Response:
        (row,) = browsing.photo_rows(self.member, [browsing.photo_ids(self.member).get(pk=photo)])
        return Response(row)


class PhotoPictureView(StudyView):
    @allow(*STAFF)
    @picture_schema
    def get(self, request: Request, study: str, photo: int) -> HttpResponse:
        """The photo as upright sRGB, without metadata. Needs `label` consent."""
        # A withheld photo is shown too: someone has to decide on it.
        found = self.study.photos.get(consents(Purpose.LABEL, "patient__"), pk=photo)
        return jpeg(picture(found, size_asked(request)))


urlpatterns = [
    study_path("photos", PhotosView),
    study_path("photos/<int:photo>", PhotoView),
    study_path("photos/<int:photo>/picture", PhotoPictureView),
]
