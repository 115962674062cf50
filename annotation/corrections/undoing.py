"""Taking a correction back, in the items where no one has built on it since."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from annotation.accounts.models import User
from annotation.changes.models import Change, Kept
from annotation.changes.operations import UNDO, Pass, operation_named, operation_of
from annotation.changes.starting import changing, start
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.corrections import states
from annotation.corrections.recording import Correction
from annotation.corrections.states import State, with_current_names
from annotation.jobs.declaring import NoPayload


def undo(change: Change, by: User | None = None) -> Change:
    """Gives the undo, which is a change too. After one that left items alone, another tries those again."""
    project = change.project
    with changing(project):
        change.refresh_from_db(fields=["finished_at"])
        if not (name := operation_of(change).undone_by):
            raise Problem("This kind of change cannot be undone.")
        if change.undos.filter(finished_at=None).exists():
            raise Problem("This change is being undone already.")
        if change.finished_at and not change.kept.filter(is_undone=False).exists():
            if change.undos.exists():
                raise Problem("This change is already undone.")
            raise Problem("This change altered no item, so there is nothing to undo.")
        undoing = start(project, operation_named(name), NoPayload(), by, change.detail, undoes=change)
    undoing.refresh_from_db()
    return undoing


class Undo(Correction[NoPayload]):
    name, caption = UNDO, _("Undoing a change")

    @property
    def standing(self) -> QuerySet[Kept]:
        return Kept.objects.filter(change=self.change.undoes_id, is_undone=False)

    def size(self) -> int:
        return self.standing.count()

    def passes(self) -> list[Pass]:
        return [Pass(self.standing.values_list("item", flat=True).all, self.restore)]

    def restore(self, pks: list[int]) -> int:
        wanted = self.restorable(list(self.standing.filter(item__in=pks)))
        self.put(wanted)
        for depth, change in enumerate(self._chain()):
            change.kept.filter(item__in=list(wanted)).update(is_undone=depth % 2 == 0)
        self.change.left_alone += len(pks) - len(wanted)
        return len(wanted)

    def restorable(self, rows: list[Kept]) -> dict[int, State]:
        """What to put back, in those of the items that are as the change left them."""
        rename = self.project.kind.current_names(self.project)
        pks = [kept.item_id for kept in rows]
        now = states.read(pks, {name for kept in rows for name in kept.after or ()})
        later = self._changed_later(pks)
        return {
            kept.item_id: with_current_names(kept.before, rename)
            for kept in rows
            if kept.after
            and not later[kept.item_id] & kept.before.keys()
            and with_current_names(kept.after, rename).items()
            <= with_current_names(now[kept.item_id], rename).items()
        }

    def _changed_later(self, pks: list[int]) -> dict[int, set[str]]:
        """A value may be the same again only because someone has since chosen it afresh."""
        rows = Kept.objects.filter(item__in=pks, change__gt=self.change.undoes_id, is_undone=False)
        parts = defaultdict(set)
        for pk, before in rows.filter(change__undoes=None).values_list("item", "before"):
            parts[pk] |= before.keys()
        return parts

    def _chain(self) -> Iterator[Change]:
        """To undo an undo makes the change before it stand again."""
        pk = self.change.undoes_id
        while pk:
            yield (change := Change.objects.defer("params").get(pk=pk))
            pk = change.undoes_id
