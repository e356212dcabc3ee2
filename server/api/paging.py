"""Long lists, a page at a time."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from rest_framework import serializers
from rest_framework.response import Response

_Row = TypeVar("_Row", bound=Model)


class PageQuery(serializers.Serializer[Any]):
    """The query of a list. Subclasses add its filters."""

    page = serializers.IntegerField(min_value=1, max_value=10**9, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=500, default=50)


@cache
def page_of(row: type[serializers.Serializer[Any]]) -> type[serializers.Serializer[Any]]:
    """The shape of a page of rows, for the schema."""
    fields = {
        "count": serializers.IntegerField(),
        "next_page": serializers.IntegerField(allow_null=True),
        "results": row(many=True),
    }
    name = f"{row.__name__.removesuffix('Serializer')}Page"
    return type(name, (serializers.Serializer,), fields)


def page_response(
    rows: QuerySet[_Row],
    query: dict[str, Any],
    row: type[serializers.Serializer[Any]],
    present: Callable[[list[_Row]], Iterable[Any]] = list,
) -> Response:
    """Answer with a page of ordered `rows`. `present` may turn that page into richer objects."""
    end = query["page"] * query["page_size"]
    count = rows.count()
    results = row(present(list(rows[end - query["page_size"] : end])), many=True).data
    next_page = query["page"] + 1 if end < count else None
    return Response({"count": count, "next_page": next_page, "results": results})
