"""Bringing an import to rest from wherever it stands. Whoever finds one abandoned does the same."""

from contextlib import suppress
from dataclasses import asdict
from typing import Unpack

from django.utils import timezone

from annotation.changes.pace import Pace
from annotation.changes.running import settle
from annotation.core.batches import BATCH, batched
from annotation.core.problems import gettext_noop as _
from annotation.datasets import adding
from annotation.datasets.removing import removal
from annotation.datasets.report import Report
from annotation.datasets.steps import TakenOver, keep_alive, scaled, step
from annotation.jobs.attempts import Progress, ProgressState, Stopped
from annotation.projects.models import Import, Item, Project, Stage, silent_imports
from annotation.quality.copies import admit, repeated_texts
from annotation.work.copies import recount
from annotation.work.first_seats import open_first_seats

_MOST_ANSWERS = 20_000


def finish(origin: Import, progress: Progress) -> None:
    """Open a whole import for labelling, or remove one that is not whole. Neither can be cancelled."""
    if origin.stage == Stage.OPENING:
        _open(origin, progress)
    elif origin.stage in (Stage.LOADING, Stage.REMOVING):
        _remove(origin, progress)


def tidy(project: Project, progress: Progress) -> None:
    """Finish the imports whose process died."""
    for origin in silent_imports().filter(project=project):
        now = timezone.now()
        if Import.objects.filter(pk=origin.pk, touched_at=origin.touched_at).update(touched_at=now):
            origin.touched_at = now
            with suppress(TakenOver):
                finish(origin, progress)


def _open(origin: Import, progress: Progress) -> None:
    project = origin.project
    tell(progress, stage=_("Opening for labelling"), fraction=None)
    _add(origin, progress)
    for texts in batched(repeated_texts(origin)):
        with step(origin):
            recount(project, texts)

    assert origin.report
    wanting = (
        Item.stored.filter(origin=origin, needs_answers=True).order_by("pk").values_list("pk", flat=True)
    )
    done, total = 0, wanting.count()
    size = max(1, min(4 * BATCH, _MOST_ANSWERS * origin.report["added"] // max(1, origin.report["answers"])))
    while pks := list(wanting.filter(pk__gt=origin.opened_up_to)[: scaled(size)]):
        with step(origin):
            admit(project, pks)
            open_first_seats(project, pks)
            origin.opened_up_to = pks[-1]
        done += len(pks)
        tell(progress, fraction=done / max(done, total))
    with step(origin):
        origin.stage = Stage.DONE


def _add(origin: Import, progress: Progress) -> None:
    def watch(state: ProgressState) -> None:
        keep_alive(origin, Progress())
        tell(progress, **state)

    if not origin.additions.exists():
        return
    with step(origin):
        adding.record_change(origin)  # an earlier version, cut short, has left none
    settle(origin.project, Progress(watch), adding.Adding.lane)
    with step(origin):
        report = Report(**origin.report or {})
        for each in origin.additions.filter(replaced={}).select_related("item"):
            report.add_conflict(each.item.envelope["id"])
            report.updated -= bool(each.update)
        origin.additions.filter(replaced={}).delete()
        origin.report = asdict(report)


def _remove(origin: Import, progress: Progress) -> None:
    tell(progress, stage=_("Removing"), fraction=None)
    for keys, apply in removal(origin.project, origin):
        pace = Pace(keys())
        while not pace.is_over:
            with step(origin), pace.batch() as batch:
                apply(batch)
    if origin.report is None:  # no one ever saw it
        origin.delete()


def tell(progress: Progress, **state: Unpack[ProgressState]) -> None:
    """Report the progress of work that cannot be cancelled."""
    with suppress(Stopped):
        progress.report(**state)
