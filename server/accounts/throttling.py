"""Limits on guessing a password or a code, which nobody can turn into a lock on a colleague.

A browser that has signed in to an account before is known to it. It answers for its own failures
alone, so a stranger who guesses at the account, or floods the ward's shared address, does not shut
it out.
"""

import ipaddress
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from ml.messages import Refusal
from server.accounts.models import Attempt, User


@dataclass(frozen=True, slots=True)
class Limit:
    failures: int
    within: timedelta


# One origin makes at most 15 tries in a quarter of an hour, too few to reach the account's limit.
PER_ORIGIN_AND_ACCOUNT = Limit(5, timedelta(minutes=5))
PER_ACCOUNT = Limit(20, timedelta(minutes=15))
PER_ADDRESS = Limit(30, timedelta(minutes=15))


class Throttled(Refusal):
    """`seconds` is how long to wait."""

    seconds: int


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a try comes from: a known browser, or else a network address."""

    key: str
    known: bool = False

    @classmethod
    def of_address(cls, address: str) -> Self:
        """Some proxies add the port, and one IPv6 machine has a whole /64 to choose from."""
        with suppress(ValueError):
            ip = ipaddress.ip_address(re.sub(r"^\[(.*)\].*|^([\d.]+):\d+$", r"\1\2", address))
            if isinstance(ip, ipaddress.IPv6Address):
                return cls(str(ip.ipv4_mapped or ipaddress.IPv6Network((int(ip), 64), False)))
            return cls(str(ip))
        return cls("")


class Try:
    """One try at an account, or at a name that is nobody's, which must look the same.

    It counts as failed from the start, so that tries sent all at once cannot pass the limit.
    """

    def __init__(self, account: User | str, origin: Origin) -> None:
        self._account, self._origin, self._now = _account_key(account), origin, timezone.now()
        self._check(counted=0)
        Attempt.objects.filter(at__lt=self._now - PER_ACCOUNT.within).delete()
        self._row = Attempt.objects.create(
            account=self._account, origin=origin.key, known=origin.known, at=self._now
        )
        try:
            self._check(counted=1)
        except Throttled:
            self.withdraw()
            raise

    def withdraw(self) -> None:
        """It neither failed nor succeeded."""
        self._row.delete()

    def succeed(self) -> None:
        Attempt.objects.filter(account=self._account, origin=self._origin.key).delete()

    def _check(self, counted: int) -> None:
        account, origin = Q(account=self._account), Q(origin=self._origin.key)
        limits = [(account & origin, PER_ORIGIN_AND_ACCOUNT)]
        if not self._origin.known:
            limits += [(account & Q(known=False), PER_ACCOUNT), (origin, PER_ADDRESS)]
        wait = timedelta()
        for which, limit in limits:
            recent = Attempt.objects.filter(which, at__gt=self._now - limit.within).order_by("-at")
            for at in recent.values_list("at", flat=True)[limit.failures + counted - 1 :][:1]:
                wait = max(wait, at + limit.within - self._now)
        if wait:
            minutes = math.ceil(wait / timedelta(minutes=1))
            refusal = Throttled("Too many failed tries. Try again in {n} min.", n=minutes)
            refusal.seconds = math.ceil(wait.total_seconds())
            raise refusal


def forget_attempts(user: User) -> None:
    Attempt.objects.filter(account=_account_key(user)).delete()


def _account_key(account: User | str) -> str:
    name = account.username if isinstance(account, User) else account
    return salted_hmac("attempt", name.casefold(), algorithm="sha256").hexdigest()
