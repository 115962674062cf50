"""The Celery app. The jobs app imports it, so that `annotation.ml` never loads Django."""

from celery import Celery
from celery.signals import setup_logging

app = Celery("marubatsu")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

setup_logging.connect(lambda **_: None, weak=False)  # with a receiver, Celery leaves Django's logging alone
