"""The whole installation as one zip file: its tables, its stored files and its secret key."""

import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.conf import settings
from django.core.exceptions import FieldDoesNotExist, SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection, transaction
from django.utils import timezone

from annotation.domain import Json
from annotation.domain.problems import Problem, located
from annotation.domain.problems import gettext_noop as _
from annotation.home import replace_secret_key
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.operations import tables
from annotation.training.models import Run

FORMAT = 1
MANIFEST, FILES = "marubatsu-backup.json", "files/"
_PARTS = ("rows", "files")
_CHECKPOINTS = "checkpoints/"  # they are large, and replaced while a backup runs


def back_up(path: Path, progress: Progress) -> Json:
    """The tables first: a file is whole before a row names it, so they name none that is not."""
    with located(file=str(path)), _written_whole(path) as file, ZipFile(file, "w", ZIP_DEFLATED) as archive:
        progress.begin(_("Reading"))
        with tables.one_moment():
            migrations = tables.applied_migrations()
            columns, rows = {}, 0
            for name, table in tables.tables_at(migrations).items():
                columns[name] = tables.columns_of(table)
                with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
                    for line in tables.read_rows(table):
                        member.write(line)
                        rows += 1
        names = [name for name in storage.stored_under("") if not name.startswith(_CHECKPOINTS)]
        for done, name in enumerate(names):
            progress.report(stage=_("Saving"), fraction=done / len(names))
            with (
                suppress(FileNotFoundError),  # an upload whose job has ended since
                default_storage.open(name) as stored,
                archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as member,  # weights do not shrink
            ):
                shutil.copyfileobj(stored, member)
        summary = {"made_at": timezone.now().isoformat(), "rows": rows, "files": len(_files_in(archive))}
        if (earlier := _manifest_of(path)) and any(earlier[part] and not summary[part] for part in _PARTS):
            raise Problem(
                "The backup that is there holds rows or files, and this installation has none. "
                "Check MARUBATSU_HOME, DATABASE_URL and MARUBATSU_FILES, or choose another name."
            )
        # The key signs sessions and personal links, which are all that a crowd worker has.
        contents = {"migrations": sorted(migrations), "columns": columns, "secret_key": settings.SECRET_KEY}
        archive.writestr(MANIFEST, json.dumps({"format": FORMAT, **summary, **contents}))
    return summary


@contextmanager
def _written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the path's place only once it is whole and on disk."""
    path = path.resolve()
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _manifest_of(path))):
        raise Problem("Something other than a backup is there already. Choose another name.")
    if (folder := getattr(default_storage, "base_location", None)) and path.is_relative_to(folder):
        raise Problem("A backup cannot lie among the files that it holds. Choose another folder.")
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=".marubatsu-", delete=False) as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                Path(file.name).replace(path)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        raise Problem("The file cannot be written: {reason}.", reason=error.strerror) from None


def _manifest_of(path: Path) -> Json | None:
    with suppress(OSError, *_DAMAGE), ZipFile(path) as archive:
        return json.loads(archive.read(MANIFEST))
    return None


def _files_in(archive: ZipFile) -> list[ZipInfo]:
    return [each for each in archive.infolist() if each.filename.startswith(FILES) and not each.is_dir()]


def restore(path: Path, progress: Progress) -> Json:
    """All or nothing, into an empty installation on either database. An older backup is migrated."""
    with located(file=str(path)), _opened(path) as archive:
        manifest = json.loads(archive.read(MANIFEST))
        known = tables.known_migrations()
        migrations = {(app, name) for app, name in manifest["migrations"]}
        if manifest["format"] != FORMAT or migrations - known:
            raise Problem("A newer version of marubatsu made this backup. Upgrade this installation first.")
        # SQLite can alter tables in a transaction only if its checks were turned off before it began.
        with _stored_files(archive, progress), connection.constraint_checks_disabled(), transaction.atomic():
            _require_empty()
            progress.begin(_("Saving"))
            tables.rebuild_at(migrations)
            for name, table in tables.tables_at(migrations).items():
                with archive.open(f"tables/{name}.jsonl") as lines:
                    tables.write_rows(table, manifest["columns"][name], lines)
            connection.check_constraints()
            tables.migrate_to(known)
            Run.objects.update(checkpoint="")
        replace_secret_key(settings.HOME, manifest["secret_key"])
        return {name: manifest[name] for name in ("made_at", *_PARTS)}


def _require_empty() -> None:
    if any(table._base_manager.exists() for table in tables.tables_at(tables.applied_migrations()).values()):
        raise Problem("This installation is not empty. Restore into a new MARUBATSU_HOME or a new database.")


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Problem("The file cannot be read: {reason}.", reason=error.strerror) from None
    try:
        with file, ZipFile(file) as archive:
            yield archive
    except (DataError, IntegrityError) as error:
        raise Problem("This database refuses the backup's rows: {reason}", reason=error) from None
    except _DAMAGE as error:
        raise Problem("This is not a whole backup of marubatsu ({reason}).", reason=error) from None


_DAMAGE = (
    *(BadZipFile, EOFError, zlib.error, json.JSONDecodeError, UnicodeError, KeyError),
    *(FieldDoesNotExist, SuspiciousFileOperation, ValidationError),
)


@contextmanager
def _stored_files(archive: ZipFile, progress: Progress) -> Iterator[None]:
    """Those that are there already stay, as when only the database is new."""
    _require_empty()
    members, added = _files_in(archive), []
    try:
        for done, member in enumerate(members):
            progress.report(stage=_("Reading"), fraction=done / len(members))
            name = member.filename.removeprefix(FILES)
            if not default_storage.exists(name) or default_storage.size(name) != member.file_size:
                default_storage.delete(name)
                added.append(name)
                with archive.open(member) as file:
                    default_storage.save(name, File(file))
        yield
    except BaseException:
        for name in added:
            default_storage.delete(name)
        raise
