"""Files in and out."""

from django.urls import URLPattern, path

from annotation.web.pages import data, downloads, editing, uploads

IN_PROJECT: list[URLPattern] = [
    path("data/", data.data, name="data"),
    path("data/uploads/<int:pk>/", uploads.preview_upload, name="upload"),
    path("data/imports/<int:pk>/undo/", data.undo_import, name="undo-import"),
    path("data/example/", downloads.example_table, name="example-table"),
    path("data/download/", downloads.download, name="download"),
    path("data/download/<int:pk>/", downloads.exported, name="exported"),
    path("items/new/", editing.add_item, name="add-item"),
    path("items/<int:pk>/edit/", editing.edit_item, name="edit-item"),
]
