"""Files in and out."""

from django.urls import URLPattern, path

from annotation.web.pages import data

IN_PROJECT: list[URLPattern] = [
    path("data/", data.data, name="data"),
    path("data/download/", data.download, name="download"),
]
