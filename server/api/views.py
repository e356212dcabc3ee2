"""What every route builds on: who is asking, and whether their roles allow it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, converters, path, register_converter
from django.utils.cache import add_never_cache_headers
from rest_framework import exceptions, status
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ml.messages import Message
from ml.phrases import listed
from server.accounts.models import User
from server.audit.models import Thing, audit, audited
from server.audit.views import audit_view
from server.config.language import say, using_titles
from server.config.prepared import prepared
from server.datasets.provenance import names_of
from server.studies.models import READERS, Member, Question, Role, Study

_Handler = TypeVar("_Handler", bound=Callable[..., Any])

_ROLE_NAMES = {
    Role.LEAD: Message("lead"),
    Role.ADJUDICATOR: Message("adjudicator"),
    Role.COORDINATOR: Message("coordinator"),
    Role.PHYSICIAN: Message("physician"),
    Role.ANNOTATOR: Message("annotator"),
    Role.RESEARCHER: Message("researcher"),
}


class KeyConverter(converters.StringConverter):
    regex = r"\w[\w-]*"


register_converter(KeyConverter, "key")


def allow(*roles: Role) -> Callable[[_Handler], _Handler]:
    """Name the roles that may call a method of a `StudyView`. Without this, nobody may."""

    def mark(handler: _Handler) -> _Handler:
        handler.roles = roles  # type: ignore[attr-defined]
        return handler

    return mark


@prepared
def _membership(user: int, study: str) -> QuerySet[Member]:
    return Member.objects.filter(user=user, study__key=study).select_related("study")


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
    """A route below /api/studies/STUDY. To those outside the study, it does not exist.

    A change, or a look at a patient, photo or case, is audited even if its handler forgets to.
    """

    member: Member
    study: Study
    # For a POST that only works something out.
    changes_nothing = False

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with using_titles(self._titles):
            return super().dispatch(request, *args, **kwargs)

    def _titles(self) -> dict[str, dict[str, str]]:
        """A person at a screen knows questions by their titles, and a script by their keys."""
        at_screen = isinstance(self.request.successful_authenticator, SessionAuthentication)
        return names_of(self.study) if at_screen else {}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        audited.set(False)
        member = next(iter(_membership(self.user.pk, kwargs["study"])), None)
        if member is None or not member.roles:
            raise exceptions.NotFound
        self.member = member
        self.member.user = self.user
        self.study = self.member.study
        handler = getattr(self, str(request.method).lower(), None)
        if not hasattr(handler, "roles"):
            raise exceptions.MethodNotAllowed(str(request.method))
        roles = handler.roles  # type: ignore[union-attr]
        if not self.member.holds(roles):
            names = listed(_ROLE_NAMES[role] for role in roles)
            needs = Message("This needs one of these roles: {roles}.", roles=names)
            raise exceptions.PermissionDenied(say(needs))

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        if status.is_success(response.status_code) and not audited.get():
            self._audit(request, {name: kwargs[name] for name in kwargs.keys() - {"study"}})
        return super().finalize_response(request, response, *args, **kwargs)

    def _audit(self, request: Request, named: dict[str, Any]) -> None:
        method = str(request.method)
        # Readers call every minute to keep their leases. What they do is audited as it is stored.
        if set(getattr(self, method.lower()).roles) <= set(READERS):
            return
        if method in SAFE_METHODS:
            if thing := next((thing for thing in Thing if thing in named), None):
                audit_view(self.study.pk, self.user, f"{thing}.view", thing, [named[thing]])
        elif not self.changes_nothing:
            below = request.path.removeprefix(f"/api/studies/{self.study.key}")
            ids = {name: value for name, value in named.items() if isinstance(value, int)}
            audit(self.study.pk, self.user, "route.call", route=f"{method} {below}", **ids)

    def question(self, key: str) -> Question:
        return self.study.questions.get(key=key)


def study_path(route: str, view: type[StudyView]) -> URLPattern:
    return path(f"studies/<key:study>/{route}".rstrip("/"), view.as_view())
