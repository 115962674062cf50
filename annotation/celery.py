"""The Celery app. The jobs app imports it, so that `annotation.ml` never loads Django."""

from celery import Celery

app = Celery("marubatsu")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
