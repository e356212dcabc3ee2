"""Codes from an authenticator app (TOTP, RFC 6238), and recovery codes for when it is lost."""

import base64
import re
import secrets
import unicodedata
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from ml.messages import Refusal
from server.accounts.models import RecoveryCode, SecondFactor, User
from server.accounts.tokens import digest
from server.accounts.users import random_password

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.twofactor.totp import TOTP

RECOVERY_CODES = 10
_DIGITS, _STEP_SECONDS, _KEY_BYTES = 6, 30, 20


@dataclass(frozen=True, slots=True)
class Enrollment:
    """The key for the app: to type, as a link, and that link as a QR code in a data URL."""

    key: str
    uri: str
    qr_code: str


def is_enabled(user: User) -> bool:
    return SecondFactor.objects.filter(user=user, confirmed=True).exists()


def recovery_codes_left(user: User) -> int:
    return RecoveryCode.objects.filter(factor__user=user).count()


def begin(user: User) -> Enrollment:
    import segno  # Slow to import, and rarely needed.

    if is_enabled(user):
        raise Refusal("Two-step sign-in is on already. Turn it off first, to change the app.")
    key = base64.b32encode(secrets.token_bytes(_KEY_BYTES)).decode()
    SecondFactor.objects.update_or_create(user=user, defaults={"key": key})
    uri = _generator(key).get_provisioning_uri(user.username, "Glossa")
    return Enrollment(key, uri, segno.make_qr(uri).svg_data_uri(scale=4, light="white"))


@transaction.atomic
def confirm(user: User, code: str) -> list[str]:
    """Turn it on, once the app has shown that it has the key. Gives the recovery codes."""
    factor = SecondFactor.objects.filter(user=user, confirmed=False).first()
    if factor is None:
        raise Refusal("No app is waiting to be confirmed. Start again.")
    if not _accepts_app_code(factor, _plain(code)):
        raise Refusal("The code is wrong. Check the phone's clock, and type the app's next code.")
    SecondFactor.objects.filter(pk=factor.pk).update(confirmed=True)
    return renew_recovery_codes(user)


@transaction.atomic
def renew_recovery_codes(user: User) -> list[str]:
    factor = SecondFactor.objects.filter(user=user, confirmed=True).first()
    if factor is None:
        raise Refusal("Two-step sign-in is off. Turn it on first.")
    codes = [random_password() for _ in range(RECOVERY_CODES)]
    factor.recovery_codes.all().delete()
    RecoveryCode.objects.bulk_create(
        RecoveryCode(factor=factor, digest=digest(_plain(code))) for code in codes
    )
    return codes


def turn_off(user: User) -> None:
    SecondFactor.objects.filter(user=user).delete()


def accepts(user: User, code: str) -> bool:
    """Either kind of code, which this uses up."""
    factor, plain = SecondFactor.objects.get(user=user), _plain(code)
    if _accepts_app_code(factor, plain):
        return True
    deleted, _ = factor.recovery_codes.filter(digest=digest(plain)).delete()
    return deleted > 0


def _accepts_app_code(factor: SecondFactor, code: str) -> bool:
    """The codes before and after the present one pass too: clocks drift, and typing takes time."""
    generator, now = _generator(factor.key), int(timezone.now().timestamp()) // _STEP_SECONDS
    for step in (now - 1, now, now + 1):
        if constant_time_compare(generator.generate(step * _STEP_SECONDS), code):
            unused = SecondFactor.objects.filter(pk=factor.pk, last_step__lt=step)
            return unused.update(last_step=step) > 0
    return False


def _generator(key: str) -> "TOTP":
    from cryptography.hazmat.primitives import hashes  # Slow to import, and rarely needed.
    from cryptography.hazmat.primitives.twofactor.totp import TOTP

    return TOTP(base64.b32decode(key), _DIGITS, hashes.SHA1(), _STEP_SECONDS)


def _plain(code: str) -> str:
    """Apps show a space in the middle, and a Chinese keyboard types full-width digits."""
    return re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", code)).lower()
