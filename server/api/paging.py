"""Long lists, a page at a time."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from server.api.parsing import presented

_Row = TypeVar("_Row")


class PageQuery(serializers.Serializer[Any]):
    """The query of a list. Subclasses add its filters."""

    page = serializers.IntegerField(min_value=1, max_value=10**9, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=500, default=50)
    counted = serializers.BooleanField(
        default=True,
        help_text="With false, `count` stops one past this page, which is quicker in a long list.",
    )


def filters_of(query: dict[str, Any]) -> dict[str, Any]:
    """What a subclass of `PageQuery` adds to it."""
    return {name: query[name] for name in query.keys() - PageQuery._declared_fields.keys()}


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
    rows: QuerySet[Any, _Row],
    query: dict[str, Any],
    row: type[serializers.Serializer[Any]],
    present: Callable[[list[_Row]], Iterable[Any]] = list,
) -> Response:
    """Answer with a page of ordered `rows`. `present` may turn that page into richer objects."""
    size = query["page_size"]
    start = (query["page"] - 1) * size
    found = list(rows[start : start + size + 1])
    has_more, is_past_the_end = len(found) > size, start and not found
    count = start + len(found)
    if is_past_the_end or (has_more and query["counted"]):
        count = rows.count()
    results = [presented(row, one) for one in present(found[:size])]
    next_page = query["page"] + 1 if has_more else None
    return Response({"count": count, "next_page": next_page, "results": results})
