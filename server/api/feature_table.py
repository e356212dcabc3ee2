"""Every photo's measurements as one table."""

from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from ml.dataset.workbook import MEDIA_TYPE
from server.api.exports import ROLES, check_identified
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path

MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "xlsx": MEDIA_TYPE}


class FeatureTableView(StudyView):
    class FeatureTableQuery(serializers.Serializer[Any]):
        format = serializers.ChoiceField(list(MEDIA_TYPES), default="csv")
        identified = serializers.BooleanField(
            default=False, help_text="Include patient codes and file names. For leads only."
        )

    @allow(*ROLES)
    @extend_schema(
        parameters=[FeatureTableQuery],
        responses={(200, "text/csv", MEDIA_TYPE): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, study: str) -> StreamingHttpResponse:
        """Download a row of measurements for each photo whose patient consents to sharing."""
        from server.exchange.feature_table import FeatureTable  # Slow to import.

        query = parsed(self.FeatureTableQuery, request.query_params.dict())
        check_identified(self.member, query["identified"])
        table = FeatureTable(self.study, self.member, identified=query["identified"])
        name = f"{self.study.key}-features.{query['format']}"
        return StreamingHttpResponse(
            table.chunks(query["format"]),
            content_type=MEDIA_TYPES[query["format"]],
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )


urlpatterns = [study_path("features", FeatureTableView)]
