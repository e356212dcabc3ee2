"""Sign-in by `Authorization: Bearer TOKEN`."""

from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from ml.messages import Message
from server.accounts.models import User
from server.accounts.tokens import token_owner
from server.config.language import say


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := token_owner(key):
            return user, None
        raise AuthenticationFailed(
            say(Message("This token is unknown, has expired or was revoked."))
        )
