"""Running a Celery worker, and knowing which queues have one."""

import os
import socket
from collections.abc import Callable
from datetime import timedelta

from celery.signals import worker_shutting_down
from django.utils import timezone

from annotation.celery import app
from annotation.jobs import broker, queueing
from annotation.jobs.attempts import shutting_down
from annotation.jobs.models import DEFAULT, GPU, QUEUES, Worker
from annotation.jobs.pulse import pulse

SWEEP_SECONDS = 5
ABSENT_AFTER = timedelta(seconds=30)

_POOLS = {
    DEFAULT: {"pool": "threads", "concurrency": 3},  # so that scoring goes on beside an import
    GPU: {"pool": "solo", "concurrency": 1},
}


def run_worker(queue: str, also_sweep: Callable[[], None]) -> None:
    """Serve one queue until a signal comes."""
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    sweeper = queueing.Sweeper(queue)

    def keep_house() -> None:
        Worker.objects.update_or_create(name=name, defaults={"queue": queue, "seen_at": timezone.now()})
        sweeper.sweep()
        broker.purge_embedded()
        also_sweep()

    # Celery would wait for a training to end; this makes it stop and go back in the queue.
    worker_shutting_down.connect(lambda **_: shutting_down.set(), weak=False)
    Worker.objects.filter(seen_at__lt=timezone.now() - ABSENT_AFTER).delete()
    keep_house()
    try:
        with pulse(keep_house, SWEEP_SECONDS):
            quiet = {"quiet": True, "without_gossip": True, "without_mingle": True, "without_heartbeat": True}
            app.Worker(hostname=name, queues=[queue], loglevel="WARNING", **quiet, **_POOLS[queue]).start()
    finally:
        Worker.objects.filter(name=name).delete()


def unserved_queues() -> list[str]:
    present = Worker.objects.filter(seen_at__gte=timezone.now() - ABSENT_AFTER)
    served = set(present.values_list("queue", flat=True))
    return [queue for queue in QUEUES if queue not in served]
