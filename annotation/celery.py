"""The Celery app. The jobs app imports it, so that `annotation.ml` never loads Django."""

import logging

from celery import Celery
from celery.signals import setup_logging

app = Celery("marubatsu")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

# With a receiver, Celery leaves Django's logging alone.
setup_logging.connect(lambda **_: logging.captureWarnings(True), weak=False)
