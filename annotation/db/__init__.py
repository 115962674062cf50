"""Locks, prepared statements and rows in bulk."""

from typing import Any

from django.db.backends.signals import connection_created
from django.dispatch import receiver


@receiver(connection_created)
def _switch_off_compiling(connection: Any, **_: object) -> None:
    """PostgreSQL takes longer to compile a scan of 100,000 items than to run it."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
