"""Taking an import back, which is only allowed while that loses no one's work."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NotRequired, TypedDict

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.changes.models import Kept
from annotation.changes.operations import Operation, Pass, weighed
from annotation.changes.pace import Keys
from annotation.changes.running import settle
from annotation.changes.starting import changing, start
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.corrections.undoing import undo as undo_change
from annotation.datasets.adding import Updating, changes_of
from annotation.datasets.finishing import tell, tidy
from annotation.datasets.models import Addition
from annotation.datasets.removing import removal
from annotation.db import bulk
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import DEFAULT, Job
from annotation.projects.models import UNDER_WAY, Import, Item, SourceType, Stage
from annotation.quality.models import Decision
from annotation.quality.scoring import score
from annotation.work import seats
from annotation.work.models import ANSWERED, Assignment, Gold, SeatState


def undo(origin: Import, progress: Progress, by: User | None = None) -> None:
    project = origin.project
    tidy(project, progress)
    settle(project, progress)
    origin.refresh_from_db(fields=["stage"])
    _check_undoable(origin, _assignments_of(origin))
    _undo_updates(origin, progress, by)
    with changing(project):
        newest = max(Assignment.objects.order_by("-pk").values_list("pk", flat=True)[:1], default=0)
        change = start(project, Undoing, Which(origin=origin.pk, newest_seat=newest), by)
    settle(project, Progress(lambda state: tell(progress, **state)))  # too late to cancel
    change.refresh_from_db(fields=["error"])
    if change.problem:
        raise change.problem
    score(project)


def _undo_updates(origin: Import, progress: Progress, by: User | None) -> None:
    for change in changes_of(origin).filter(operation=Updating.name):
        if change.kept.filter(is_undone=False).exists():
            undo_change(change, by)
            settle(origin.project, progress)


def queue_undo(origin: Import, by: User | None = None) -> Job:
    _check_undoable(origin, _assignments_of(origin))
    return UNDO_TASK.start(
        origin.project, {"import": origin.pk, "names": origin.files, "by": by.pk if by else None}
    )


Request = TypedDict("Request", {"import": int, "names": list[str], "by": NotRequired[int | None]})


def undo_queued(job: Job, payload: Request, progress: Progress) -> Json:
    settle(job.project, progress)  # an attempt before this one may have begun it
    origin = job.project.imports.get(pk=payload["import"])
    if origin.stage == Stage.DONE:
        undo(origin, progress, User.objects.filter(pk=payload.get("by") or 0).first())
    return {}


UNDO_TASK = Task("undo-import", DEFAULT, undo_queued)


def _assignments_of(origin: Import) -> QuerySet[Assignment]:
    return Assignment.objects.filter(item__origin=origin)


def _check_undoable(origin: Import, assignments: QuerySet[Assignment]) -> None:
    """Of its items' assignments, only those given are looked at."""
    if origin.stage == Stage.UNDONE:
        raise Problem("This import is already undone.")
    if origin.project.imports.filter(stage__in=UNDER_WAY).exists():
        raise Problem("An import is under way. Try again after it.")
    own = Q(item__origin=origin)
    decided = Q(item__in=origin.additions.filter(final__isnull=False).values("item"))
    people = origin.project.members.filter(source=SourceType.PERSON)
    _refuse_labelled(assignments)
    if (
        Decision.objects.filter(own | decided, reviewer__in=people).exists()
        or Gold.objects.filter(own, project=origin.project).exists()
    ):
        raise _labelled()
    _check_added_parts(origin)
    touched = own | Q(item__in=origin.additions.values("item"))
    if Addition.objects.filter(touched, origin__project=origin.project, origin__gt=origin).exists():
        raise Problem("A later import added to the same items. Undo that one first.")


def _check_added_parts(origin: Import) -> None:
    extended = origin.additions.filter(replaced__has_key="content").values("item")
    since = origin.created_at
    answered = Assignment.objects.filter(item__in=extended, answered_at__gt=since)
    _refuse_labelled(answered)
    later = Kept.objects.filter(
        item__in=extended, change__created_at__gt=since, change__undoes=None, is_undone=False
    )
    if later.filter(before__has_any_keys=["content", "final", "gold"]).exists():
        raise Problem("Items that this import extended were corrected since. Undo that under Changes first.")


def _refuse_labelled(assignments: QuerySet[Assignment]) -> None:
    if assignments.filter(member__source=SourceType.PERSON, state__in=ANSWERED).exists():
        raise _labelled()


def _labelled() -> Problem:
    return Problem("Someone has labelled items of this import, so it can no longer be undone.")


def _delete_unanswered(assignments: QuerySet[Assignment]) -> None:
    if (free := assignments.filter(state=SeatState.OPEN)).exists():
        bulk.delete(free)
    assignments.exclude(state__in=ANSWERED).delete()


class Which(TypedDict):
    origin: int
    newest_seat: int
    """Only those after it can have appeared on an item since its seats were closed."""


class Undoing(Operation[Which]):
    """The seats close first, so that no one is handed an item that is on its way out. Then it is hidden."""

    name, caption, lane = "undo-import", _("Undoing an import"), "seats"

    @cached_property
    def origin(self) -> Import:
        return self.project.imports.get(pk=self.params["origin"])

    def passes(self) -> list[Pass]:
        removing = [
            Pass(keys, partial(self._touching, apply)) for keys, apply in removal(self.project, self.origin)
        ]
        return [Pass(self._items, self._close), Pass(lambda: [self.origin.pk], self._hide), *removing]

    def retreat(self) -> list[Pass]:
        return [Pass(self._items, partial(seats.reconcile, self.project))]

    def _items(self) -> Keys:
        return weighed(Item.stored.filter(origin=self.origin))

    def _close(self, pks: list[int]) -> None:
        assignments = Assignment.objects.filter(item__in=pks)
        _refuse_labelled(assignments)
        _delete_unanswered(assignments)

    def _hide(self, _: list[int]) -> None:
        origin = self.origin
        origin.refresh_from_db(fields=["stage"])
        # In two steps, or the database might start from all the import's items.
        newer = Assignment.objects.filter(pk__gt=self.params["newest_seat"]).values_list("pk", "item__origin")
        reopened = Assignment.objects.filter(pk__in=[pk for pk, whose in newer if whose == origin.pk])
        _check_undoable(origin, reopened)
        _delete_unanswered(reopened)
        origin.stage, origin.touched_at = Stage.REMOVING, timezone.now()
        origin.save(update_fields=["stage", "touched_at"])
        log_action(self.change.by, Action.UNDO_IMPORT, self.project, ", ".join(origin.files))

    def _touching(self, apply: Callable[[list[int]], int | None], pks: list[int]) -> int | None:
        """Or the import would pass for an abandoned one."""
        Import.objects.filter(pk=self.origin.pk).update(touched_at=timezone.now())
        return apply(pks)
