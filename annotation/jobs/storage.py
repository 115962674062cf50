"""Files pass between processes through Django's storage, and are worked on in scratch folders."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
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
    with TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)


def new_name(shelf: str) -> str:
    """A stored name that nothing refers to yet, so that half-written files are never seen."""
    return f"{shelf}/{uuid.uuid4().hex}"


def store(local: Path, name: str) -> None:
    """Store a file, or a folder with all that it holds."""
    if local.is_dir():
        for path in local.iterdir():
            store(path, f"{name}/{path.name}")
    else:
        with local.open("rb") as file:
            default_storage.save(name, File(file))


def fetch(name: str, local: Path) -> Path:
    try:
        with default_storage.open(name) as stored, local.open("wb") as file:
            shutil.copyfileobj(stored, file)
    except FileNotFoundError:
        raise _missing(name) from None
    return local


def fetch_folder(name: str, local: Path) -> Path:
    try:
        folders, files = default_storage.listdir(name)
    except FileNotFoundError:
        raise _missing(name) from None
    local.mkdir()
    for file in files:
        fetch(f"{name}/{file}", local / file)
    for folder in folders:
        fetch_folder(f"{name}/{folder}", local / folder)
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
