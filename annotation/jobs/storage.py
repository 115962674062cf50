"""Files pass between processes through Django's storage, and are worked on in scratch folders."""

import fcntl
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from annotation.domain import Json
from annotation.domain.files import Source
from annotation.domain.problems import Problem, storable
from annotation.jobs.models import Job


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder under the home, since /tmp may be too small for a model."""
    parent = settings.HOME / "scratch"
    parent.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=parent) as folder, _held(Path(folder)):
        yield Path(folder)


def clear_abandoned_scratch() -> None:
    """Remove what killed processes left behind. The system let go of their locks."""
    for folder in (settings.HOME / "scratch").glob("tmp*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - 60:  # a new one may not be held yet
                with _held(folder):
                    shutil.rmtree(folder)


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def new_name(shelf: str) -> str:
    """A stored name that nothing refers to yet, so that half-written files are never seen."""
    return f"{shelf}/{uuid.uuid4().hex}"


def store(local: Path, name: str) -> None:
    """Store a file, or a folder with all that it holds."""
    files = [path for path in local.rglob("*") if path.is_file()] if local.is_dir() else [local]
    names = [Path(name, path.relative_to(local)).as_posix() for path in files]
    try:
        for path, stored in zip(files, names, strict=True):
            with path.open("rb") as file:
                default_storage.save(stored, File(file))
    except OSError:  # a part of a model is of no use, and may be what fills the disk
        for stored in names:
            default_storage.delete(stored)
        raise


def stored_under(name: str) -> Iterator[str]:
    """The names of all files in a stored folder; "" is the whole storage."""
    try:
        folders, files = default_storage.listdir(name)
    except FileNotFoundError:
        return
    yield from (Path(name, file).as_posix() for file in sorted(files))
    for folder in sorted(folders):
        yield from stored_under(Path(name, folder).as_posix())


def discard_folder(name: str) -> None:
    assert name, "that would be the whole storage"
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(name)
        for folder in folders:
            discard_folder(f"{name}/{folder}")
        for file in files:
            default_storage.delete(f"{name}/{file}")
        default_storage.delete(name)


def fetch(name: str, local: Path) -> Path:
    try:
        with default_storage.open(name) as stored, local.open("wb") as file:
            shutil.copyfileobj(stored, file)
    except FileNotFoundError:
        raise _missing(name) from None
    return local


def fetch_folder(name: str, local: Path) -> Path:
    names = list(stored_under(name))
    if not names:  # S3 has no folders, so there a missing one only looks empty
        raise _missing(name)
    for stored in names:
        path = local / Path(stored).relative_to(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        fetch(stored, path)
    return local


def receive(file: File) -> Json:
    """Keep a user's file for a job. What is returned goes in the payload's `files`."""
    return {"name": storable(file.name or ""), "stored": default_storage.save(new_name("uploads"), file)}


@contextmanager
def uploads_of(job: Job) -> Iterator[list[Source]]:
    with scratch() as folder:
        files = enumerate(job.payload["files"])
        yield [Source(fetch(file["stored"], folder / str(number)), file["name"]) for number, file in files]


def discard_uploads(job: Job) -> None:
    for file in job.payload.get("files", ()):
        default_storage.delete(file["stored"])


def _missing(name: str) -> Problem:
    return Problem("The stored file {name} is missing from this installation.", name=name)
