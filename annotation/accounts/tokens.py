"""Bearer secrets. Only their hashes are stored, so a copy of the database opens nothing."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions

from annotation.accounts.models import ApiToken, User
from annotation.db.prepared import prepared

USE_NOTED_EVERY = timedelta(hours=1)  # a write waits for the disk, and on SQLite for every other writer


def new_secret() -> str:
    return secrets.token_hex(20)


def fingerprint(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User, name: str = "") -> str:
    secret = new_secret()
    user.tokens.create(fingerprint=fingerprint(secret), name=name)
    return secret


def rename_token(token: ApiToken, name: str) -> None:
    """Not by `save()`, which would store a token again that has just been revoked."""
    token.name = name
    ApiToken.objects.filter(pk=token.pk).update(name=name)


@prepared
def _tokens_with(digest: Any) -> QuerySet[ApiToken]:
    return ApiToken.objects.select_related("user").filter(fingerprint=digest, user__is_active=True)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = next(iter(_tokens_with(fingerprint(key))), None)
        if token is None:
            raise exceptions.AuthenticationFailed(_("This token is not valid."))
        now = timezone.now()
        if not token.last_used_at or now - token.last_used_at > USE_NOTED_EVERY:
            ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
        return token.user, token
