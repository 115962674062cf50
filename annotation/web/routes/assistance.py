"""Labelling with a model's help."""

from django.urls import URLPattern

IN_PROJECT: list[URLPattern] = []
