"""What every route builds on: who is asking, and whether their roles allow it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.urls import URLPattern, converters, path, register_converter
from django.utils.cache import add_never_cache_headers
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ml.messages import Message
from server.accounts.models import User
from server.config.language import say
from server.studies.models import Member, Question, Role, Study

_Handler = TypeVar("_Handler", bound=Callable[..., Any])


class KeyConverter(converters.StringConverter):
    regex = r"\w[\w-]*"


register_converter(KeyConverter, "key")


def allow(*roles: Role) -> Callable[[_Handler], _Handler]:
    """Name the roles that may call a method of a `StudyView`. Without this, nobody may."""

    def mark(handler: _Handler) -> _Handler:
        handler.roles = roles  # type: ignore[attr-defined]
        return handler

    return mark


class View(APIView):
    """A route for anyone who is signed in. No browser or proxy keeps its answers."""

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client that asks for a picture or a file still gets its errors as JSON.
        return super().perform_content_negotiation(request, force=True)

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)


class StudyView(View):
    """A route below /api/studies/STUDY. To those outside the study, it does not exist."""

    member: Member
    study: Study

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.member = self.user.memberships.select_related("study").get(study__key=kwargs["study"])
        if not self.member.roles:
            raise exceptions.NotFound
        self.member.user = self.user
        self.study = self.member.study
        handler = getattr(self, str(request.method).lower(), None)
        if not hasattr(handler, "roles"):
            raise exceptions.MethodNotAllowed(str(request.method))
        roles = handler.roles  # type: ignore[union-attr]
        if not self.member.holds(roles):
            needs = Message("This needs one of these roles: {roles}.", roles=", ".join(roles))
            raise exceptions.PermissionDenied(say(needs))

    def question(self, key: str) -> Question:
        return self.study.questions.get(key=key)


def study_path(route: str, view: type[StudyView]) -> URLPattern:
    return path(f"studies/<key:study>/{route}".rstrip("/"), view.as_view())
