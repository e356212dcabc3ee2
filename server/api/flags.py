"""Flagged photos, and the decisions to keep or exclude them."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Refusal
from server.api.merges import CorrectionView, EffectsSerializer
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import LARGEST_ID, parsed
from server.api.photos import PhotoSerializer
from server.api.views import StudyView, allow, study_path
from server.exchange.regrouping import decide_on
from server.labeling import browsing
from server.photos.flags import State, flagged
from server.photos.models import LONGEST_REASON, Choice, Flag
from server.studies.models import Role


class FlaggedSerializer(serializers.Serializer[Any]):
    class DecisionSerializer(serializers.Serializer[Any]):
        choice = serializers.ChoiceField(Choice.values)
        reason = serializers.CharField(
            allow_null=True, help_text="Null while one may still read the photo."
        )
        by = serializers.CharField(allow_null=True)
        created_at = serializers.DateTimeField()

    photo = PhotoSerializer()
    twins = PhotoSerializer(many=True, help_text="The earlier photos that it resembles.")
    decisions = DecisionSerializer(many=True, help_text="Newest first. That one stands.")


class FlagsView(StudyView):
    class FlagQuery(PageQuery):
        state = serializers.ChoiceField([state.value for state in State], default=State.OPEN.value)
        kind = serializers.ChoiceField(Flag.Kind.values, required=False)
        photo = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)

    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(parameters=[FlagQuery], responses=page_of(FlaggedSerializer))
    def get(self, request: Request, study: str) -> Response:
        """Photos with a flag or a decision. Those that are withheld come first."""
        query = parsed(self.FlagQuery, request.query_params)
        found = flagged(browsing.photos(self.member), State(query["state"]), query.get("kind", ""))
        found = found.filter(pk=query["photo"]) if "photo" in query else found
        return page_response(
            found, query, FlaggedSerializer, lambda page: browsing.flagged_rows(self.member, page)
        )


class DecisionsView(CorrectionView):
    class NewDecisionSerializer(serializers.Serializer[Any]):
        photos = serializers.ListField(
            child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
            min_length=1,
            max_length=500,
        )
        choice = serializers.ChoiceField(
            Choice.values,
            help_text="`keep` confirms a near-duplicate, and moves its patients toward train. "
            "`distinct` keeps the photo as no duplicate.",
        )
        reason = serializers.CharField(max_length=LONGEST_REASON)
        preview = serializers.BooleanField(default=False, help_text="Only say what it would do.")

    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=NewDecisionSerializer, responses=EffectsSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Keep or exclude photos, flagged or not. A later decision replaces an earlier one."""
        asked = parsed(self.NewDecisionSerializer, request.data)
        photos = self.study.photos.in_bulk(asked["photos"])
        if unknown := set(asked["photos"]) - photos.keys():
            raise Refusal("This study has no photo #{id}.", id=min(unknown))
        self.changes_nothing = asked["preview"]
        effects = decide_on(
            self.study,
            photos.values(),
            Choice(asked["choice"]),
            asked["reason"],
            self.user,
            preview=asked["preview"],
        )
        return Response(EffectsSerializer(self.in_words(effects)).data)


urlpatterns = [
    study_path("flags", FlagsView),
    study_path("flags/decisions", DecisionsView),
]
