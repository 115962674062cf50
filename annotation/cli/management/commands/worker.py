from argparse import ArgumentParser, Namespace

from annotation.assistance.watching import watch_labels, watch_projects
from annotation.changes.running import wake_for_unattended
from annotation.cli import console
from annotation.datasets.downloads import forget_old_exports
from annotation.datasets.uploads import discard_old_uploads
from annotation.jobs.models import DEFAULT, QUEUES
from annotation.jobs.pulse import pulse
from annotation.jobs.workers import run_worker
from annotation.operations.sweeping import sweep
from annotation.quality.scoring import resend_lost_requests

LEFTOVERS_SECONDS = 600  # each look lists the storage
LABELS_SECONDS = 15


def sweep_default() -> None:
    resend_lost_requests()
    wake_for_unattended()
    discard_old_uploads()
    forget_old_exports()


class Command(console.Command):
    help = "Run one Celery worker: `default` scores and imports, `gpu` trains and suggests"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, required=True)

    def run(self, options: Namespace) -> None:
        self.say(f"Serving the {options.queue} queue.")
        if options.queue == DEFAULT:
            with pulse(sweep, LEFTOVERS_SECONDS, at_once=True):
                run_worker(DEFAULT, also_sweep=sweep_default)
        else:
            with pulse(watch_labels, LABELS_SECONDS):
                run_worker(options.queue, also_sweep=watch_projects)
