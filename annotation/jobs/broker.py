"""Celery messages. They only wake a worker; what is to be done stands in the database."""

import logging
import sqlite3
from contextlib import closing

from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError

from annotation.celery import app
from annotation.jobs.models import QUEUES

logger = logging.getLogger(__name__)


def send_after_commit(task: str, queue: str, row_id: int) -> None:
    def send() -> None:
        try:
            app.send_task(task, [row_id], queue=queue, ignore_result=True)
        except Exception as error:  # each transport has its own errors, and none may fail a stored answer
            logger.warning("The broker took no message for %s; a sweep will send it again. %r", task, error)

    transaction.on_commit(send)


def is_reachable() -> bool:
    if settings.EMBEDDED_BROKER:
        return True
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True


def prepare_embedded() -> None:
    """Create the broker's tables and queues, which two processes starting together would race for."""
    if settings.EMBEDDED_BROKER and not settings.EMBEDDED_BROKER.exists():  # SQLAlchemy is slow to load
        with app.connection_for_write() as connection:
            for queue in QUEUES:
                connection.default_channel.queue_declare(queue)
            connection.default_channel.session.close()  # kombu would leave its connection to the collector


def purge_embedded() -> None:
    """kombu's SQL transport keeps every message that it has delivered."""
    if settings.EMBEDDED_BROKER:
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
