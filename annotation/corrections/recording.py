"""A correction is a change that keeps what it replaces in each item, so that it can be undone."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.utils import timezone

from annotation.accounts.models import User
from annotation.changes.models import Change
from annotation.changes.operations import UNDO, Operation, Params
from annotation.changes.starting import changing
from annotation.core import Json
from annotation.corrections import states
from annotation.corrections.states import States
from annotation.projects.models import Item, Project
from annotation.quality.scoring import score

# A span means something only in its own text, and gold follows the final label. So a part is put back only
# while these are still as the correction left them.
_RESTS_ON = {
    "content": {"final", "gold", "answers"},
    "final": {"content", "gold"},
    "gold": {"content", "final"},
    "answers": {"content"},
}


class Correction(Operation[Params]):
    """Give it `passes` and `start` it, or make it at once with `correcting`.

    Its methods take one batch of items, under the project's lock. What they change is added to `count` by
    `correcting`; a pass returns the number itself.
    """

    lane = "corrections"
    undone_by = UNDO

    def put(self, wanted: States) -> int:
        """Give these items these parts. Returns how many of them that changed."""
        with self.watching(list(wanted), {name for state in wanted.values() for name in state}) as changed:
            states.write(self.project, wanted)
        return len(changed)

    @contextmanager
    def watching(self, pks: Collection[int], parts: Iterable[str]) -> Iterator[list[int]]:
        """Keep whatever the block does to these parts. Afterwards the list has the items that changed."""
        watched, changed = _with_grounds(parts), list[int]()
        earlier: dict[int, Json] = {pk: dict(state) for pk, state in states.read(pks, watched).items()}
        yield changed
        before, after = {}, {}
        for pk, state in states.read(pks, watched).items():
            old = earlier[pk]
            if names := {name for name, value in state.items() if value != old[name]}:
                grounds = _with_grounds(names)
                before[pk] = {name: old[name] for name in names}
                after[pk] = {name: value for name, value in state.items() if name in grounds}
        self.keep(before, after)
        changed += before

    def added(self, pks: Collection[int]) -> int:
        """Note that it made these items, once they are whole. An undo withdraws them."""
        after = states.read(pks, _with_grounds(["withdrawn", "content", "meta"]))
        self.keep({pk: {"withdrawn": True} for pk in after}, {pk: dict(own) for pk, own in after.items()})
        return len(after)


def _with_grounds(parts: Iterable[str]) -> set[str]:
    return {each for name in parts for each in (name, *_RESTS_ON.get(name, ()))}


AnyCorrection = TypeVar("AnyCorrection", bound=Correction)


@contextmanager
def correcting(
    project: Project, operation: type[AnyCorrection], by: User | None, detail: str = ""
) -> Iterator[AnyCorrection]:
    """A correction of a few items, in one transaction under the lock. If nothing changes, none is listed."""
    with changing(project):
        change = project.changes.create(
            operation=operation.name,
            caption=operation.caption,
            detail=detail,
            lane=operation.lane,
            by=by,
            fraction=1,
            finished_at=timezone.now(),
        )
        yield operation(change, project)
        change.count = change.kept.count()
        if change.count:
            change.save()
        else:
            change.delete()


def scored(change: Change) -> Change:
    """The change as it stands after its start. If it is over, lists of items show its labels at once."""
    change.refresh_from_db()
    if change.finished_at:
        score(change.project, Item.stored.filter(pk__in=change.kept.values("item")))
    return change
