"""A folder of backups. An old one goes only after a new one is whole."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NotRequired

from django.utils import timezone

from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.core.problems import Problem, located
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.operations import backups

GB = 2**30
SPARED = 2
"""How many are kept however low the disk is."""


class Saved(backups.Summary):
    file: str
    kept: NotRequired[int]
    """How many backups the folder has now, if it is rotated."""


def rotate(folder: Path, keep: int, spare_gb: float, progress: Progress) -> Saved:
    """Add a backup, and keep the newest. `spare_gb` stay free, since the database may share the disk."""
    with located(file=str(folder)), _alone_in(folder):
        backups.require_contents()
        backups.clear_unfinished(folder)
        old, spare = _own_backups(folder), spare_gb * GB
        _require_room(folder, old, min(keep, SPARED), spare)
        path = folder / f"marubatsu-{timezone.now():%Y%m%dT%H%M%SZ}.zip"
        summary = backups.write_backup(path, progress)
        if summary["missing"]:
            raise backups.missing_files(summary)
        kept = [path, *(each for each in old if each != path)]
        wanted = spare + _size(path)  # and room for the next
        while len(kept) > keep or (len(kept) > SPARED and shutil.disk_usage(folder).free < wanted):
            kept.pop().unlink()
    log_action(None, Action.BACK_UP, detail=path.name)
    return {**summary, "file": str(path), "kept": len(kept)}


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Two at once would each count the other's backup as an old one."""
    try:
        with storage.held(folder):
            yield
    except BlockingIOError:
        raise Problem("Another backup is being written into this folder.") from None
    except OSError as error:
        raise Problem("The file cannot be written: {reason}.", reason=error.strerror) from None


def _own_backups(folder: Path) -> list[Path]:
    """The best first: whole ones by age, then those that lack files, and last the empty and the damaged."""
    found = {path: backups.manifest_of(path) for path in folder.glob("marubatsu-*Z.zip") if path.is_file()}
    foreign = {path for path, manifest in found.items() if manifest and backups.is_foreign(manifest)}

    def worth(path: Path) -> tuple[bool, bool, str]:
        manifest = found[path] or {}
        return bool(manifest.get("rows")), not manifest.get("missing"), path.name

    own = sorted(found.keys() - foreign, key=worth, reverse=True)
    if foreign and not (own and worth(own[0])[0]):
        raise backups.with_settings(
            Problem("The backups in this folder are of another installation. Choose another folder.")
        )
    return own


def _require_room(folder: Path, old: list[Path], least: int, spare: float) -> None:
    """One like the last must fit as things are, and leave the spare room once the oldest have gone."""
    left = shutil.disk_usage(folder).free - (_size(old[0]) if old else 0)
    if left < 0 or left + sum(map(_size, old[least - 1 :])) < spare:
        raise Problem(
            "There is no room for a backup that leaves {spare} GB free (SPARE_GB). None was deleted.",
            spare=f"{spare / GB:g}",
        )


def _size(path: Path) -> int:
    return path.stat().st_size
