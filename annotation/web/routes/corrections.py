"""Bulk actions, inconsistencies, and the list of changes."""

from django.urls import URLPattern, path

from annotation.web.pages import bulk, changes, inconsistencies

IN_PROJECT: list[URLPattern] = [
    path("items/bulk/", bulk.act, name="bulk"),
    path("inconsistencies/", inconsistencies.inconsistencies, name="inconsistencies"),
    path("changes/", changes.listing, name="changes"),
    path("changes/<int:pk>/", changes.one, name="change"),
    path("changes/<int:pk>/undo/", changes.undo, name="undo-change"),
]
