"""The caller's own tokens. Only the page and `user add` make one, so a stolen token cannot breed."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.accounts.models import ApiToken
from annotation.accounts.tokens import rename_token
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, operation
from annotation.forms.tokens import TokenForm


class TokenSerializer(serializers.ModelSerializer):
    is_current = serializers.SerializerMethodField(help_text="Whether this request was made with it.")

    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "last_used_at", "is_current"]

    def get_is_current(self, token: ApiToken) -> bool:
        return token == self.context["request"].auth


@fields_of(TokenForm)
class TokenName(FormBody):
    pass


@operation(TokenSerializer, paged=True)
def own(call: Call) -> QuerySet[ApiToken]:
    """Your tokens, without their secrets."""
    return call.user.tokens.order_by("-pk")


@operation(TokenSerializer)
def rename(call: Call, pk: int, body: TokenName) -> ApiToken:
    """Name a token."""
    token = get_object_or_404(call.user.tokens, pk=pk)
    rename_token(token, body.fill(TokenForm(instance=token)).cleaned_data["name"])
    return token


@operation()
def revoke(call: Call, pk: int) -> None:
    """Revoke a token, for good."""
    get_object_or_404(call.user.tokens, pk=pk).delete()
