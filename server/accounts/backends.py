"""Django's own sessions and accounts, with the two queries of every request prepared."""

from datetime import datetime

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from server.accounts.models import User
from server.config.prepared import prepared


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        found = _lasting(self.session_key or "", timezone.now())
        if not found:
            self._session_key = None
        return next(iter(found), None)


class Accounts(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(_active(user_id)), None)


@prepared
def _lasting(key: str, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)


@prepared
def _active(user: int) -> QuerySet[User]:
    return User.objects.filter(pk=user, is_active=True)
