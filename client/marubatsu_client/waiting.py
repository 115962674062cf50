"""Waiting for what the server does in the background."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from marubatsu_client.connection import Connection, Json
from marubatsu_client.errors import JobFailed, MarubatsuError

_SHARE = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"


def _polls(connection: Connection, path: str, **query: Any) -> Iterator[Json]:
    """Often at first, since most work is short."""
    pause = 0.1
    while True:
        yield connection.get(path, **query)
        time.sleep(pause)
        pause = min(2, pause * 1.3)


def _show(bar: Any, stage: str, fraction: float | None) -> None:
    bar.set_description_str(stage, refresh=False)
    bar.update((fraction or 0) - bar.n)


def job_end(connection: Connection, path: str, cancels: bool = True) -> Json:
    """The job once it is done. Interrupting the wait cancels it, as it does a command."""
    try:
        with connection.bar("Queued", total=1, bar_format=_SHARE) as bar:
            for job in _polls(connection, path):
                if job["state"] not in ("queued", "running"):
                    break
                progress = job["progress"]
                _show(bar, progress.get("stage") or job["state"].capitalize(), progress.get("fraction"))
    except KeyboardInterrupt:
        if cancels:
            with suppress(MarubatsuError):  # it may just have ended
                connection.post(f"{path}cancel/")
        raise
    if job["state"] != "done":
        raise JobFailed(job["error"] or f"The job was {job['state']}.")
    return job


def change_end(connection: Connection, path: str) -> Json:
    with connection.bar("Changing", total=1, bar_format=_SHARE) as bar:
        for change in _polls(connection, path):
            if change["finished_at"]:
                break
            _show(bar, "Changing", change["fraction"])
    if change["error"]:
        raise JobFailed(change["error"])
    return change


def fresh_figures(connection: Connection, path: str, **query: Any) -> Json:
    """Figures that count all that happened before the call.

    While people label, newer ones are always on their way. The first to come may have been begun before the
    call, so the second will do.
    """
    times: set[str | None] = set()
    with connection.bar("Computing", bar_format="{desc}: {elapsed}") as bar:
        for reply in _polls(connection, path, **query):
            times.add(reply["computed_at"])
            if not reply["busy"] or len(times) > 2:
                break
            bar.update(0)
    if reply["figures"] is None or (reply["outdated"] and not reply["busy"]):
        raise JobFailed("The server could not compute the figures. The project's jobs tell why.")
    return reply["figures"]
