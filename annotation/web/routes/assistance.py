"""Labelling with a model's help."""

from django.urls import URLPattern, path

from annotation.web.pages import assistance

IN_PROJECT: list[URLPattern] = [
    path("assistance/", assistance.assistance, name="assistance"),
    path("assistance/refresh/", assistance.refresh, name="refresh-assistance"),
    path("sample/", assistance.queue_sample, name="queue-sample"),
    path("review/doubts/", assistance.doubts, name="doubts"),
    path("review/doubts/find/", assistance.find_doubts, name="find-doubts"),
]
