"""Exports that the page asks for, each with the report of what its format could not hold."""

from collections.abc import Iterator
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.core import Json
from annotation.core.personal.choices import HIDING
from annotation.core.problems import gettext_noop as _
from annotation.datasets.exporting import PLAIN, export_records, writer_for
from annotation.datasets.models import Export
from annotation.files.formats import Losses
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import NoPayload, Task
from annotation.jobs.models import DEFAULT, UNFINISHED, Job
from annotation.projects.models import Project
from annotation.quality.filtering import ItemFilter

KEPT_FOR = timedelta(days=1)


def needs_job(format_name: str, method: str) -> bool:
    """A merge that learns from all the answers takes long, and these two formats may refuse at their end."""
    return method != PLAIN or format_name in ("xlsx", "dataset")


@transaction.atomic
def request_export(project: Project, format_name: str, split: str, method: str, query: str = "") -> Export:
    query = ItemFilter.parse(query).query
    job = EXPORT_TASK.start(project, {}) if needs_job(format_name, method) else None
    return project.exports.create(format=format_name, split=split, filter=query, method=method, job=job)


def recent(project: Project) -> QuerySet[Export]:
    """But no file that was written before a personal detail was masked or left out."""
    hidden_since = project.choices.filter(action__in=HIDING, made_at__gt=OuterRef("created_at"))
    kept = project.exports.filter(created_at__gte=timezone.now() - KEPT_FOR)
    return kept.filter(Q(job=None) | ~Exists(hidden_since))


def is_being_sent(export: Export) -> bool:
    """As far as can be told: a browser that gives up leaves no word."""
    return (
        not export.job and export.losses is None and timezone.now() - export.created_at < timedelta(minutes=5)
    )


def file_name(export: Export) -> str:
    suffix = writer_for(export.project, export.format).suffix
    format_name = "" if export.format in ("native", suffix) else export.format
    method = "" if export.method == PLAIN else export.method
    part = "filtered" if export.filter else ""
    return ".".join(filter(None, [export.project.slug, export.split, part, method, format_name, suffix]))


def stream(export: Export, progress: Progress) -> Iterator[bytes]:
    project, losses = export.project, Losses()
    writer = writer_for(project, export.format)

    def records() -> Iterator[Json]:
        total = export.wanted.items_of(project).count()
        for done, record in enumerate(export_records(project, export.wanted, export.method, writer)):
            if done % 500 == 0:
                progress.report(fraction=done / max(total, done, 1))
            yield record

    yield from writer.write(records(), losses)
    Export.objects.filter(pk=export.pk).update(losses=dict(+losses))


def store_export(job: Job, payload: NoPayload, progress: Progress) -> Json:
    progress.begin(_("Writing"))
    name = storage.new_name("exports")
    with storage.scratch() as folder:
        with (folder / "export").open("wb") as file:
            file.writelines(stream(job.export, progress))
        storage.store(folder / "export", name)
    Export.objects.filter(job=job).update(stored=name)
    return {}


EXPORT_TASK = Task("export", DEFAULT, store_export)


def forget_old_exports() -> None:
    """A stored file must not outlive by long the masking or withdrawal of what it holds."""
    old = Export.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).exclude(job__state__in=UNFINISHED)
    for export in old:
        if export.stored:
            default_storage.delete(export.stored)
        export.delete()
