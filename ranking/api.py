"""Ranking's own operations in the API."""

from django.urls import include, path

urlpatterns = [
    path("", include("ranking.systems.api")),
    path("", include("ranking.systems.reason_api")),
    path("", include("ranking.judges.api")),
]
