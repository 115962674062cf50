"""Using a model."""

from django.urls import URLPattern, path

from annotation.web.pages import pins, playground, promotion, thresholds, tokens

IN_PROJECT: list[URLPattern] = [
    path("playground/", playground.playground, name="playground"),
    path("pins/", pins.all_pins, name="pins"),
    path("items/<int:pk>/pin/", pins.pin_item, name="pin-item"),
    path("runs/<int:pk>/threshold/", thresholds.threshold, name="threshold"),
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
