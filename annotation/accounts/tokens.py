"""Bearer secrets. Only their hashes are stored, so a copy of the database opens nothing."""

import hashlib
import secrets

from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions

from annotation.accounts.models import ApiToken, User


def new_secret() -> str:
    return secrets.token_hex(20)


def fingerprint(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User) -> str:
    secret = new_secret()
    user.tokens.create(fingerprint=fingerprint(secret))
    return secret


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.select_related("user").filter(user__is_active=True)
        token = tokens.filter(fingerprint=fingerprint(key)).first()
        if token is None:
            raise exceptions.AuthenticationFailed(_("This token is not valid."))
        return token.user, token
