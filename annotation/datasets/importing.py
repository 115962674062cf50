"""An import is whole or absent: every record is read and checked, then one transaction stores them."""

from collections.abc import Iterable

from django.db import transaction

from annotation.datasets.formats import Plan, plan_for_records
from annotation.datasets.records import read_records
from annotation.datasets.report import Report
from annotation.datasets.saving import Saver
from annotation.domain import Json
from annotation.domain.batches import batched
from annotation.domain.problems import gettext_noop as _
from annotation.domain.problems import storable
from annotation.jobs.attempts import Progress
from annotation.projects.models import Project
from annotation.quality.scoring import score

MOST_NAMED = 20


def import_files(
    project: Project,
    plan: Plan,
    progress: Progress,
    split: str | None = None,
    overlap: int | None = None,
) -> Report:
    """Add the files' records to a project, which is created with them if it is not saved yet."""
    report = Report(passed_over=_some({file.name for file in plan.passed_over}))
    progress.begin(_("Reading"))
    records = []
    for record in read_records(plan.readings, project.kind, split):
        progress.report()
        if project.kind.has_context(record.judgments.content):
            records.append(record)
        else:
            report.no_context += 1
    report.moved_to_meta = _some({name for record in records for name in record.moved_to_meta})
    report.ignored = _some({name for record in records for name in record.ignored})

    progress.begin(_("Saving"))
    with transaction.atomic():
        if project.pk is None:
            project.save()
        project.lock()
        project.kind.learn_labels(project, (record.judgments for record in records))
        saver = Saver(project, records, overlap, report)
        done = 0
        for batch in batched(records):
            saver.save(batch)
            done += len(batch)
            progress.report(fraction=done / len(records))
    score(project)
    return report


def add_records(project: Project, records: Iterable[Json], split: str | None = None) -> Report:
    """Add a few native records. A Problem calls them `records`, and its line counts them from 1."""
    return import_files(project, plan_for_records(records), Progress(), split)


def _some(names: set[str]) -> list[str]:
    return [storable(name[-80:]) for name in sorted(names)[:MOST_NAMED]]
