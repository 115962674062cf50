"""An export leaves the installation here, and so enters the audit log."""

from collections.abc import Iterator

from django.core.files import File
from django.core.files.storage import default_storage
from django.http import Http404

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.datasets import downloads
from annotation.datasets.exporting import export_records, writer_for
from annotation.datasets.models import Export
from annotation.files.formats import Losses
from annotation.jobs.attempts import Progress
from annotation.projects.models import Project


def deliver(export: Export, user: User) -> File | Iterator[bytes]:
    """The file that its job stored, or else its bytes as they are written."""
    if export.job and not (export.stored and default_storage.exists(export.stored)):
        raise Http404
    _log(export, user)
    return default_storage.open(export.stored) if export.stored else downloads.stream(export, Progress())


def deliver_now(
    project: Project, format_name: str, split: str, method: str, losses: Losses, query: str = ""
) -> Iterator[bytes]:
    """For a command, which needs neither a row nor a job."""
    export = Export(project=project, format=format_name, split=split, filter=query, method=method)
    _log(export, None)
    writer = writer_for(project, format_name)
    return writer.write(export_records(project, export.wanted, method, writer), losses)


def _log(export: Export, user: User | None) -> None:
    log_action(user, Action.EXPORT, export.project, downloads.file_name(export))
