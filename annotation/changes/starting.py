"""Recording a change. A small one is made before its request returns, and a large one by a worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import transaction

from annotation.accounts.models import User
from annotation.changes.models import Change
from annotation.changes.operations import Operation, Params, operation_of
from annotation.changes.running import settle, wake_worker
from annotation.projects.models import Project

SMALL = 5_000  # items: a few seconds of work

_started: ContextVar[list[Change]] = ContextVar("started")


@contextmanager
def changing(project: Project) -> Iterator[None]:
    """A transaction under the project's lock. The changes that start in it begin their batches after it."""
    is_outermost = _started.get(None) is None
    started = _started.get([])
    token = _started.set(started)
    try:
        with transaction.atomic():
            project.lock()
            yield
    finally:
        _started.reset(token)
    if is_outermost:
        for lane in dict.fromkeys(change.lane for change in started):
            _carry_on(project, lane)


def start(
    project: Project,
    operation: type[Operation[Params]],
    params: Params,
    by: User | None,
    detail: str = "",
    undoes: Change | None = None,
) -> Change:
    """Call it inside `changing`, together with whatever takes effect at once."""
    with changing(project):
        change = project.changes.create(
            operation=operation.name,
            caption=operation.caption,
            detail=detail,
            lane=undoes.lane if undoes else operation.lane,  # an undo waits for the end of what it undoes
            undoes=undoes,
            params=params,
            by=by,
        )
        _started.get().append(change)
    return change


def _carry_on(project: Project, lane: str) -> None:
    waiting = project.changes.under_way().defer(None).filter(lane=lane)
    if sum(operation_of(change)(change, project).size() for change in waiting) <= SMALL:
        settle(project, lane=lane)
    else:
        wake_worker(project.pk)
