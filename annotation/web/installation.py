"""An installation sets itself up on first use, and migrates itself after an upgrade."""

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotation.domain.problems import Problem
from annotation.jobs.broker import prepare_embedded


def prepare() -> None:
    with FileLock(settings.HOME / "setup.lock"):
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            raise Problem("The database cannot be opened: {reason}", reason=error) from None
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        prepare_embedded()
