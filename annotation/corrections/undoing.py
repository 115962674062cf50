"""Taking a correction back, in the items where no one has built on it since."""

from collections import defaultdict
from collections.abc import Iterator
from typing import ClassVar, cast

from django.db.models import Exists, OuterRef, QuerySet

from annotation.accounts.models import User
from annotation.changes.models import Change, Kept
from annotation.changes.operations import UNDO, Pass, operation_named, operation_of, weighed_ids
from annotation.changes.starting import changing, start
from annotation.core.batches import batched
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN
from annotation.corrections import states
from annotation.corrections.copies import for_latecomers
from annotation.corrections.groups import held_to_train
from annotation.corrections.recording import Correction, scored
from annotation.corrections.states import State, with_current_names
from annotation.jobs.declaring import NoPayload
from annotation.kinds.judgments import Judgments
from annotation.quality.models import UNSEEN_SOURCES
from annotation.work import copies

LABELS = "labels"
"""The lane of the changes to label names. They are no one's work on an item."""


def undo(change: Change, by: User | None = None) -> Change:
    """Gives the undo, which is a change too. After one that left items alone, another tries those again."""
    with changing(change.project):
        change.refresh_from_db()
        if problem := refusal(change):
            raise problem
        undoing = undo_of(change).begin(change, by)
    return scored(undoing)


def refusal(change: Change) -> Problem | None:
    """Why it cannot be undone now, if that is so."""
    if not operation_of(change).undone_by:
        return Problem("This kind of change cannot be undone.")
    if change.undos.filter(finished_at=None).exists():
        return Problem("This change is being undone already.")
    if is_undone(change):
        return Problem("This change is already undone.")
    if change.finished_at and not change.count and not undo_of(change).happens_once:
        return Problem("This change altered no item, so there is nothing to undo.")
    return None


def is_undone(change: Change) -> bool:
    if not change.undos.filter(finished_at__isnull=False).exists():
        return False
    return undo_of(change).happens_once or not change.kept.filter(is_undone=False).exists()


def undo_of(change: Change) -> type["Undo"]:
    return cast(type[Undo], operation_named(operation_of(change).undone_by))


class Undo(Correction[NoPayload]):
    name, caption = UNDO, _("Undoing a change")
    happens_once: ClassVar[bool] = False
    """Whether it takes back something beside the items, which it cannot do a second time."""

    @classmethod
    def begin(cls, change: Change, by: User | None) -> Change:
        """Under the lock, with whatever takes effect at once."""
        return start(change.project, cls, NoPayload(), by, change.detail, undoes=change)

    @property
    def standing(self) -> QuerySet[Kept]:
        return Kept.objects.filter(change=self.change.undoes_id, is_undone=False)

    def size(self) -> int:
        return self.standing.count()

    def passes(self) -> list[Pass]:
        return [Pass(lambda: weighed_ids(self.standing.values_list("item", flat=True)), self.restore)]

    def restore(self, pks: list[int]) -> int:
        rows = list(self.standing.filter(item__in=pks))
        wanted = self.restorable(rows)
        if names := self.project.kind.names:  # a label may have been deleted once nothing had it
            finals = (final["value"] for state in wanted.values() if (final := state.get("final")))
            names.learn_labels(self.project, (Judgments(None, final=final) for final in finals))
        # An edit may have made an item that had no votes a copy of another text.
        copies.leave([pk for pk, state in wanted.items() if "content" in state and "answers" not in state])
        following = for_latecomers(self.project, next(self._chain()), wanted)
        late = sum(self.put(dict(batch)) for batch in batched(following.items()))
        self.put(wanted)
        for depth, change in enumerate(self._chain()):
            change.kept.filter(item__in=list(wanted)).update(is_undone=depth % 2 == 0)
        self.change.left_alone += len(rows) - len(wanted)
        return len(wanted) + late

    def restorable(self, rows: list[Kept]) -> dict[int, State]:
        """What to put back, in those of the items that are as the change left them."""
        rename = self.project.kind.current_names(self.project)
        pks = [kept.item_id for kept in rows]
        now = states.read(pks, {"split", *(name for kept in rows for name in kept.after or ())})
        later = self.changed_later(pks)
        wanted = {
            kept.item_id: with_current_names(kept.before, rename)
            for kept in rows
            if kept.after
            and not later[kept.item_id] & kept.before.keys()
            and with_current_names(kept.after, rename).items()
            <= with_current_names(now[kept.item_id], rename).items()
        }
        staying = self._staying({pk: state["split"] for pk, state in wanted.items() if "split" in state})
        return {pk: state for pk, state in wanted.items() if pk not in staying and _may_have(now[pk] | state)}

    def changed_later(self, pks: list[int]) -> dict[int, set[str]]:
        """A value may be the same again only because someone has since chosen it afresh."""
        rows = Kept.objects.filter(item__in=pks, change__gt=self.change.undoes_id, is_undone=False)
        rows = rows.filter(change__undoes=None).exclude(change__lane=LABELS)
        parts: dict[int, set[str]] = defaultdict(set)
        for pk, before in rows.values_list("item", "before"):
            parts[pk] |= before.keys()
        return parts

    def _staying(self, splits: dict[int, str]) -> set[int]:
        """A group goes back whole or not at all, and takes no unchecked label into dev or test."""
        if not splits:
            return set()
        groups = dict(self.stored.filter(pk__in=list(splits)).values_list("pk", "group_digest"))
        held = held_to_train(self.project, set(groups.values()))
        undone = next(self._chain())
        newer = self.stored.filter(
            group_digest__in=set(groups.values()), origin__created_at__gt=undone.created_at
        )
        unmoved = newer.filter(~Exists(undone.kept.filter(item=OuterRef("pk"))))
        grown = set(unmoved.values_list("group_digest", flat=True))
        return {
            pk for pk, group in groups.items() if group in grown or (group in held and splits[pk] != TRAIN)
        }

    def _chain(self) -> Iterator[Change]:
        """To undo an undo makes the change before it stand again."""
        pk = self.change.undoes_id
        while pk:
            yield (change := Change.objects.defer("params").get(pk=pk))
            pk = change.undoes_id


def _may_have(state: State) -> bool:
    final = state.get("final")
    return state["split"] == TRAIN or not final or final["source"] not in UNSEEN_SOURCES
