"""An import is whole or absent: it is checked, stored out of sight, and then shown at one stroke."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from tempfile import TemporaryFile

from django.conf import settings
from django.db import transaction

from annotation.accounts.models import User
from annotation.changes.running import settle
from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.core.problems import storable
from annotation.datasets.adding import record_change
from annotation.datasets.checking import Checked, batches_of
from annotation.datasets.clashes import with_own_ids
from annotation.datasets.finishing import finish, tidy
from annotation.datasets.formats import Plan, plan_for_records
from annotation.datasets.joining import Joining
from annotation.datasets.limits import search_ahead
from annotation.datasets.records import Record
from annotation.datasets.report import Report
from annotation.datasets.saving import Saver
from annotation.datasets.steps import TakenOver, keep_alive, step
from annotation.files.formats import Notes, ReadOptions
from annotation.jobs.attempts import Progress
from annotation.kinds.judgments import Judgments
from annotation.projects.models import UNDER_WAY, Import, Item, Project, Stage
from annotation.quality.scoring import score


def import_files(
    project: Project, plan: Plan, progress: Progress, overlap: int | None = None, by: User | None = None
) -> Report:
    """Add the files' records to a project, which is created with them if it is not saved yet."""
    progress.begin(_("Reading"))
    with TemporaryFile(dir=settings.HOME) as spool:  # /tmp may be memory
        checked = Checked(plan, project, spool, progress)
        is_new = project.pk is None
        if is_new:
            project.save()
        try:
            origin = _begin(project, plan, progress)
            _load(origin, checked, overlap, progress, by)
        except BaseException:
            if is_new and not project.imports.exists():
                project.delete()
            raise
    try:
        finish(origin, progress)
    except KeyboardInterrupt:  # too late, for it is whole
        finish(origin, progress)
    score(project)
    return Report(**origin.report or {})


def add_records(project: Project, records: Iterable[Json], split: str | None = None) -> Report:
    """Add a few native records in one transaction, beside any import that is under way.

    Their chats are not looked for, which would keep the transaction open over the whole project.
    A Problem calls them `records`, and its line counts them from 1.
    """
    progress = Progress()
    with TemporaryFile() as spool, transaction.atomic():
        checked = Checked(plan_for_records(records, ReadOptions(split)), project, spool, progress)
        origin = project.imports.create()
        _load(origin, checked, None, progress, joins_chats=False)
        finish(origin, progress)
        Item.stored.filter(origin=origin).update(origin=None)
        origin.delete()
    return checked.report


def _begin(project: Project, plan: Plan, progress: Progress) -> Import:
    """One import at a time, so that each sees all of the one before."""
    while True:
        settle(project, progress)
        tidy(project, progress)
        with transaction.atomic():
            project.lock()
            if not project.imports.filter(stage__in=UNDER_WAY).exists():
                return project.imports.create(files=[storable(name) for name in plan.names])
        progress.begin(_("Waiting for another import to end"))
        time.sleep(1)


def _load(
    origin: Import,
    checked: Checked,
    overlap: int | None,
    progress: Progress,
    by: User | None = None,
    joins_chats: bool = True,
) -> None:
    try:
        progress.begin(_("Saving"))
        joining = Joining(origin.project, partial(keep_alive, origin, progress))
        if joins_chats:
            joining.admit(
                _with_own_ids(origin, checked, Notes()), checked.has_ungrouped, checked.report.notes
            )
        checked.named_splits |= joining.splits
        saver, done = Saver(origin, checked, overlap), 0
        for batch in batches_of(map(joining.place, _with_own_ids(origin, checked, checked.report.notes))):
            search_ahead(batch, origin.project.kind)
            with step(origin):
                saver.save(batch)
            done += len(batch)
            progress.report(fraction=done / checked.count)
        with step(origin):
            joining.regroup_items(joining.regrouped)
            _learn_labels(origin, [record.judgments for record in checked.with_new_labels])
            origin.stage, origin.report = Stage.OPENING, asdict(checked.report)
            record_change(origin, by)
    except TakenOver:
        raise
    except BaseException:
        if origin.stage == Stage.LOADING and not transaction.get_connection().needs_rollback:
            with suppress(TakenOver):
                finish(origin, progress)
        raise


def _with_own_ids(origin: Import, checked: Checked, notes: Notes) -> Iterator[Record]:
    earlier = Item.stored.filter(project=origin.project).exclude(origin=origin)
    return with_own_ids(origin.project, earlier, checked.records(), notes)


def _learn_labels(origin: Import, imported: list[Judgments]) -> None:
    project, kind = origin.project, origin.project.kind
    if not (names := kind.names):
        return
    before, rename = names.labels_of(project), kind.current_names(project)
    renamed = (
        Judgments(
            each.content,
            {name: rename(answer) for name, answer in each.answers.items()},
            each.final and rename(each.final),
        )
        for each in imported
    )
    names.learn_labels(project, renamed)
    origin.labels = sorted(names.labels_of(project) - before)
