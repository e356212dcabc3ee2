from typing import ClassVar

from django.contrib.auth import models as auth
from django.db import models
from django.db.models.functions import Lower


class UserManager(auth.UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        # Tablets capitalize the first letter of whatever is typed.
        return self.get(username__iexact=username)


class User(auth.AbstractUser):
    """A person. A superuser is an administrator, who leads studies made on the command line."""

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_in_any_case")]


class Token(models.Model):
    """A key to the API. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    # To the hour, so that using a token seldom costs a write.
    last_used_at = models.DateTimeField(null=True)


class Attempt(models.Model):
    """A try at a password that has not succeeded. It is forgotten after a quarter of an hour."""

    # A digest, since people type their password where the name belongs.
    account = models.CharField(max_length=64, db_index=True)
    # A network address, or the key of a browser that has signed in to the account before.
    origin = models.CharField(max_length=64, db_index=True)
    known = models.BooleanField()
    at = models.DateTimeField(db_index=True)


class SecondFactor(models.Model):
    """An authenticator app. Sign-in asks for it once a first code has confirmed it."""

    user = models.OneToOneField(User, models.CASCADE, related_name="second_factor")
    key = models.CharField(max_length=32)
    confirmed = models.BooleanField(default=False)
    # The time step of the last code that was accepted, so that no code works twice.
    last_step = models.BigIntegerField(default=0)


class RecoveryCode(models.Model):
    """Stands in for the app's code, once. Only its digest is kept."""

    factor = models.ForeignKey(SecondFactor, models.CASCADE, related_name="recovery_codes")
    digest = models.CharField(max_length=64)


class Reset(models.Model):
    """A link with which a person chooses a new password. `by` is None for the command line."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    drops_second_factor = models.BooleanField()
    expires_at = models.DateTimeField()
