"""Using a model."""

from django.urls import URLPattern, path

from annotation.web.pages import playground, promotion, tokens

IN_PROJECT: list[URLPattern] = [
    path("playground/", playground.playground, name="playground"),
    path("live/", promotion.live, name="live"),
    path("live/roll-back/", promotion.roll_back, name="roll-back"),
    path("runs/<int:pk>/promote/", promotion.promote, name="promote"),
    path("runs/<int:pk>/bundle/", promotion.bundle, name="bundle"),
]

AT_ROOT = [
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:pk>/", tokens.change_token, name="token"),
    path("api/", tokens.api_manual, name="api-manual"),
]
