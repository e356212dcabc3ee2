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
