"""Using a model."""

from django.urls import URLPattern

IN_PROJECT: list[URLPattern] = []
