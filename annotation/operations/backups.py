"""The whole installation as one zip file: its tables, its stored files and its secret key."""

import json
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import IO, TypedDict
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.conf import settings
from django.core.exceptions import FieldDoesNotExist, SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Min
from django.utils import timezone

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action, AuditEntry
from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.home import replace_secret_key
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.models import State
from annotation.operations import sweeping, tables
from annotation.projects.models import Project
from annotation.training.models import Run, Snapshot, Vectors

FORMAT = 1
MANIFEST, FILES = "marubatsu-backup.json", "files/"
_LEFT_OUT = ("checkpoints/", sweeping.OWNER_FILE)  # checkpoints are large, and replaced while a backup runs
_UNFINISHED = ".marubatsu-"


class Contents(TypedDict):
    made_at: str
    rows: int
    files: int


class Summary(Contents):
    missing: list[str]
    """The runs and word vectors whose files the storage lacks."""


def back_up(path: Path, progress: Progress) -> Summary:
    summary = write_backup(path, progress)
    log_action(None, Action.BACK_UP, detail=path.name)
    return summary


def write_backup(path: Path, progress: Progress) -> Summary:
    path = path.resolve()
    with located(file=str(path)):
        require_contents()
        earlier = manifest_of(path)
        if path.exists() and not (earlier or (path.is_file() and not path.stat().st_size)):
            raise Problem("Something other than a backup is there already. Choose another name.")
        if earlier and is_foreign(earlier):
            raise with_settings(
                Problem("The backup that is there is of another installation. Choose another name.")
            )
        with _written_whole(path) as file:
            while not (summary := write_archive(file, _needed_folders, progress)):
                file.seek(0)
                file.truncate()
            if earlier and set(summary["missing"]) - set(earlier.get("missing", ())):
                raise missing_files(summary)
    return summary


def write_archive(
    file: IO[bytes], needed_folders: Callable[[], dict[str, str]], progress: Progress
) -> Summary | None:
    """None if a run or word vectors were deleted meanwhile, so that its rows may name files that it lacks.

    The tables come first: a file is whole before a row names it, and its row goes before it does.
    """
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        progress.begin(_("Reading"))
        with tables.one_moment():
            migrations, needed = tables.applied_migrations(), needed_folders()
            columns, rows = {}, 0
            for name, table in tables.tables_at(migrations).items():
                columns[name] = tables.columns_of(table)
                with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
                    for line in tables.read_rows(table):
                        member.write(line)
                        rows += 1
            ids = tables.last_ids()
        names = _stored_names()
        for done, name in enumerate(names):
            progress.report(stage=_("Saving"), fraction=done / len(names))
            with (
                suppress(FileNotFoundError),  # an upload whose job has ended since, or a leftover
                default_storage.open(name) as stored,
                archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as member,  # weights do not shrink
            ):
                shutil.copyfileobj(stored, member)
        if needed.keys() - needed_folders().keys():
            return None
        saved = {str(folder) for name in names for folder in PurePosixPath(name).parents}
        summary: Summary = {
            "made_at": timezone.now().isoformat(),
            "rows": rows,
            "files": len(_files_in(archive)),
            "missing": sorted({owner for folder, owner in needed.items() if owner and folder not in saved}),
        }
        # The key signs sessions and personal links, which are all that a crowd worker has.
        contents = {
            "migrations": sorted(migrations),
            "columns": columns,
            "ids": ids,
            "secret_key": settings.SECRET_KEY,
        }
        archive.writestr(MANIFEST, json.dumps({"format": FORMAT, **summary, **contents}))
    return summary


def _stored_names() -> list[str]:
    return [name for name in storage.stored_under("") if not name.startswith(_LEFT_OUT)]


def _needed_folders() -> dict[str, str]:
    """Each with the finished run or the vectors that need it, if any.

    A purge removes its project's files before the rows.
    """
    runs = Run.objects.filter(job__state=State.DONE).exclude(project__deletion__is_purging=True)
    vectors = Vectors.objects.exclude(project__deletion__is_purging=True)
    owners = dict.fromkeys(Snapshot.objects.values_list("folder", flat=True), "")
    owners |= dict(vectors.values_list("folder", "name"))
    for pk, *folders in runs.values_list("pk", "folder", "snapshot__folder"):
        owners |= dict.fromkeys(filter(None, folders), f"#{pk}")
    return owners


def require_contents() -> None:
    if not _began_at():
        raise with_settings(Problem("This installation is empty, so there is nothing to back up."))


def _began_at() -> datetime | None:
    """The time of the oldest row. A restored installation has its original's."""
    firsts = [
        User.objects.aggregate(first=Min("date_joined")),
        *(table.objects.aggregate(first=Min("created_at")) for table in (Project, AuditEntry, Vectors)),
    ]
    return min(filter(None, (each["first"] for each in firsts)), default=None)


def is_foreign(manifest: Json) -> bool:
    """Whether a backup holds what this installation never had. One with no rows is nobody's."""
    began = _began_at()
    is_older = not began or datetime.fromisoformat(manifest["made_at"]) < began
    return bool(manifest["rows"]) and (is_older or manifest["secret_key"] != settings.SECRET_KEY)


def with_settings(problem: Problem) -> Problem:
    problem.advice = Problem(
        "Check MARUBATSU_HOME (now {home}), DATABASE_URL, MARUBATSU_FILES and MARUBATSU_SECRET_KEY.",
        home=settings.HOME,
    )
    return problem


def missing_files(summary: Summary) -> Problem:
    problem = Problem(
        "The files of these runs or word vectors are missing, so earlier backups stay as they are: {names}. "
        "If they are lost, delete those.",
        names=", ".join(summary["missing"][:20]),
    )
    return with_settings(problem)


@contextmanager
def _written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the path's place only once it is whole and on disk."""
    if (folder := getattr(default_storage, "base_location", None)) and path.is_relative_to(folder):
        raise Problem("A backup cannot lie among the files that it holds. Choose another folder.")
    clear_unfinished(path.parent)
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=_UNFINISHED, delete=False) as file:
            try:
                with storage.held(Path(file.name)):
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                    Path(file.name).replace(path)
            finally:
                Path(file.name).unlink(missing_ok=True)
        _sync(path.parent)
    except OSError as error:
        raise Problem("The file cannot be written: {reason}.", reason=error.strerror) from None


def _sync(folder: Path) -> None:
    """So that a power cut cannot take the new name and leave the deletion of an old backup."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def clear_unfinished(folder: Path) -> None:
    """What killed backups left. The name is tempfile's, so that nothing of the user's is taken for one."""
    storage.clear_abandoned(path for path in folder.glob(_UNFINISHED + "?" * 8) if path.is_file())


def manifest_of(path: Path) -> Json | None:
    with suppress(OSError, *_DAMAGE):
        if path.is_file():
            with ZipFile(path) as archive:
                return json.loads(archive.read(MANIFEST))
    return None


def _files_in(archive: ZipFile) -> list[ZipInfo]:
    return [each for each in archive.infolist() if each.filename.startswith(FILES) and not each.is_dir()]


def restore(path: Path, progress: Progress) -> Contents:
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
            tables.continue_after(manifest.get("ids", {}))
            Run.objects.update(checkpoint="")
        # Files that the backup lacks may be those of a database that is still in use.
        restored = {member.filename.removeprefix(FILES) for member in _files_in(archive)}
        if default_storage.exists(sweeping.OWNER_FILE) and restored.issuperset(_stored_names()):
            sweeping.claim_storage()
        replace_secret_key(settings.HOME, manifest["secret_key"])
        log_action(None, Action.RESTORE_BACKUP, detail=manifest["made_at"])
        return {"made_at": manifest["made_at"], "rows": manifest["rows"], "files": manifest["files"]}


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
