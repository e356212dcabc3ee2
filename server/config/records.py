"""Rows that are written once."""

from typing import Any, NoReturn, TypeVar

from django.db import models

_Row = TypeVar("_Row", bound=models.Model)


class RecordQuerySet(models.QuerySet[_Row]):
    def update(self, **values: Any) -> NoReturn:
        raise TypeError(f"{self.model.__name__} rows never change: add a new one.")

    def delete(self) -> NoReturn:
        raise TypeError(f"{self.model.__name__} rows go only with what they belong to.")


class Record(models.Model):
    """An append-only row. It is deleted only by cascade, which is how erasure reaches it."""

    created_at = models.DateTimeField(auto_now_add=True)

    objects = RecordQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        super().save(**{**options, "force_insert": True})

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(f"{type(self).__name__} rows go only with what they belong to.")
