"""The analysis sheet of one photo. What measures it is slow to import, and so waits for a call."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.analysis.access import check_consent, check_open, is_open
from server.analysis.picks import MOST_PICKS, Pick, parse_picks
from server.api.datasets import AnswerField
from server.api.imports import MessageField
from server.api.languages import LanguageQuery, in_language
from server.api.parsing import parsed
from server.api.pictures import jpeg, picture_schema, size_asked
from server.api.predictions import PredictionSerializer
from server.api.views import StudyView, allow, study_path
from server.audit.models import Thing
from server.audit.views import audit_view
from server.config.policy import HEADER, REPORT_POLICY
from server.labeling.blinding import reveal
from server.labeling.models import Status
from server.photos.models import Photo
from server.photos.pictures import picture
from server.studies.models import STAFF, Role

CLINICIANS = (*STAFF, Role.PHYSICIAN)


class PicksQuery(serializers.Serializer[Any]):
    pick = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        help_text=f"Up to {MOST_PICKS}, in pixels of the photo: `x,y` for a point, two such "
        "corners for a rectangle, or more for a polygon.",
    )


class BlockSerializer(serializers.Serializer[Any]):
    """A part of the sheet, worded in the caller's language."""

    class SheetPictureSerializer(serializers.Serializer[Any]):
        address = serializers.CharField(help_text="A data URL.")
        caption = serializers.CharField()

    class SheetCellSerializer(serializers.Serializer[Any]):
        text = serializers.CharField()
        swatch = serializers.CharField(allow_null=True)

    key = serializers.CharField()
    heading = serializers.CharField()
    pictures = SheetPictureSerializer(many=True)
    headings = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=SheetCellSerializer(many=True))
    notes = serializers.ListField(child=serializers.CharField())


class PatchSerializer(serializers.Serializer[Any]):
    color = serializers.DictField(child=serializers.FloatField(), help_text="Means in six spaces.")
    texture = serializers.DictField(child=serializers.FloatField(), allow_null=True)


class FindingSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(source="subject.key", help_text="A question's or an attribute's.")
    status = serializers.ChoiceField(Status.values, allow_null=True)
    final = AnswerField(source="label", allow_null=True)
    model = serializers.IntegerField(source="model.pk", allow_null=True)
    prediction = PredictionSerializer(allow_null=True)
    fault = MessageField(allow_null=True, help_text="Why the live model's answer is missing.")


class SheetSerializer(serializers.Serializer[Any]):
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    facts = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    notes = serializers.ListField(child=MessageField())
    blocks = BlockSerializer(many=True)
    features = serializers.DictField(
        child=serializers.FloatField(allow_null=True), help_text="As in the feature table."
    )
    findings = FindingSerializer(many=True)
    picks = PatchSerializer(many=True)
    shareable = serializers.BooleanField(help_text="Whether the printout has the pictures.")


class SheetResource(StudyView):
    def opened(self, photo_id: int) -> tuple[Photo, list[Pick]]:
        photo = self.study.photos.select_related("patient").get(pk=photo_id)
        check_open(photo, self.member)
        return photo, parse_picks(parsed(PicksQuery, self.request.query_params)["pick"], photo)


class SheetView(SheetResource):
    class SheetOrHiddenSerializer(serializers.Serializer[Any]):
        sheet = SheetSerializer(allow_null=True, help_text="Null while you may still read it.")

    @allow(*CLINICIANS)
    @extend_schema(parameters=[PicksQuery], responses=SheetOrHiddenSerializer)
    def get(self, request: Request, study: str, photo: int) -> Response:
        """A photo's measurements, labels, live models' answers and earlier photos."""
        from server.analysis.layout import blocks_of, facts_of
        from server.analysis.printout import may_share
        from server.analysis.sheets import sheet_of

        check_consent(found := self.study.photos.get(pk=photo))
        if not is_open(found, self.member):
            return Response({"sheet": None})
        found, picks = self.opened(photo)
        sheet = sheet_of(found, self.member, picks)
        shown = [visit.photo for visit in sheet.visits]
        audit_view(self.study.pk, self.user, "sheet.view", Thing.PHOTO, shown)
        content = {
            "width": found.width,
            "height": found.height,
            "facts": facts_of(sheet),
            "notes": sheet.notes,
            "blocks": blocks_of(sheet),
            "features": sheet.measured.columns(),
            "findings": sheet.findings,
            "picks": [patch for _, patch in sheet.picks],
            "shareable": may_share(sheet),
        }
        return Response(self.SheetOrHiddenSerializer({"sheet": content}).data)


class PicksView(SheetResource):
    class PickedSerializer(serializers.Serializer[Any]):
        picks = PatchSerializer(many=True)
        block = BlockSerializer()

    @allow(*CLINICIANS)
    @extend_schema(parameters=[PicksQuery], responses=PickedSerializer)
    def get(self, request: Request, study: str, photo: int) -> Response:
        """Measure points and regions alone, which is quicker. Nothing is stored."""
        from server.analysis.layout import picks_block
        from server.analysis.sheets import measure_picks

        found, picks = self.opened(photo)
        measured = measure_picks(found, self.member, picks)
        content = {"picks": [patch for _, patch in measured], "block": picks_block(measured)}
        return Response(self.PickedSerializer(content).data)


class PrintoutView(SheetResource):
    @allow(*CLINICIANS)
    @extend_schema(
        parameters=[PicksQuery, LanguageQuery], responses={(200, "text/html"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, study: str, photo: int) -> HttpResponse:
        """The sheet as one page to print or to save. Its pictures need `share` consent."""
        from server.analysis.printout import printout
        from server.analysis.sheets import sheet_of

        found, picks = self.opened(photo)
        with in_language(request):
            page = printout(sheet_of(found, self.member, picks), self.user)
        return HttpResponse(page, headers={HEADER: REPORT_POLICY})


class SheetPictureView(SheetResource):
    @allow(*CLINICIANS)
    @picture_schema
    def get(self, request: Request, study: str, photo: int) -> HttpResponse:
        """The photo to pick on, for whoever may see its sheet."""
        return jpeg(picture(self.opened(photo)[0], size_asked(request)))


class SheetRevealView(StudyView):
    @allow(*CLINICIANS)
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, study: str, photo: int) -> Response:
        """See a hidden sheet. One can then no longer read or correct any question on the photo."""
        check_consent(found := self.study.photos.get(pk=photo))
        reveal(self.member, found.cases.all())
        return Response(status=204)


urlpatterns = [
    study_path("photos/<int:photo>/sheet", SheetView),
    study_path("photos/<int:photo>/sheet/picks", PicksView),
    study_path("photos/<int:photo>/sheet/printout", PrintoutView),
    study_path("photos/<int:photo>/sheet/picture", SheetPictureView),
    study_path("photos/<int:photo>/sheet/reveal", SheetRevealView),
]
