"""Which split an item gets when its record names none."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypedDict

from django.db.models import Min

from annotation.accounts.models import User
from annotation.changes.operations import UNDO, Operation, Pass, ids
from annotation.changes.starting import changing, start
from annotation.core.batches import batched
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN, deal
from annotation.corrections.groups import held_to_train
from annotation.datasets.joining import Joining
from annotation.jobs.models import State
from annotation.projects.models import Item, Project
from annotation.work import copies, seats
from annotation.work.marks import mark_changed


def splits_of(
    project: Project, groups: Iterable[str], named: Mapping[str, str], has_items: bool = True
) -> dict[str, str]:
    """A group stays in the split where it was first seen, whatever the shares have become since.

    `named` has the splits that the import itself finds for its groups, by group digest.
    """
    splits = {
        group: named.get(group) or deal(group, project.dev_share, project.test_share) for group in groups
    }
    for batch in batched(list(splits)) if has_items else ():
        seen = Item.stored.filter(project=project.pk, group_digest__in=batch).values_list(
            "group_digest", "split"
        )
        firsts = sorted(seen.annotate(first=Min("pk")), key=lambda row: -row[2])
        splits |= {group: split for group, split, _ in firsts}
    return splits


def can_deal_again(project: Project) -> bool:
    return not project.runs.exclude(job__state__in=[State.FAILED, State.CANCELLED]).exists()


def deal_again(project: Project, by: User | None = None) -> None:
    """Give the current shares to the items that were split by hash."""
    with changing(project):
        if not can_deal_again(project):
            problem = Problem("A model has been trained on these splits, so the items cannot be split again.")
            raise problem.at(field="deal_again")
        start(project, Dealing, Shares(dev=project.dev_share, test=project.test_share), by)


class Shares(TypedDict):
    dev: int
    test: int


class Dealing(Operation[Shares]):
    name, caption, lane = "split-again", _("Splitting again"), "seats"
    undone_by = UNDO

    def passes(self) -> list[Pass]:
        return [Pass(self._find_chats, self._regroup), Pass(self._find_named, self._deal)]

    def _find_chats(self) -> Iterable[int]:
        self.joining = Joining(self.project)
        self.joining.join_stored()
        return list(self.joining.regrouped)

    def _regroup(self, pks: list[int]) -> None:
        self.joining.regroup_items(pks)

    def _find_named(self) -> Iterable[int]:
        named = self.stored.filter(split_is_named=True).order_by("-pk")
        self.named = dict(named.values_list("group_digest", "split"))
        pks = list(ids(self.stored.filter(split_is_named=False)))
        self.last = max(pks, default=0)
        return pks

    def _deal(self, pks: list[int]) -> int:
        columns = ["pk", "group_digest", "split"]
        rows = list(Item.stored.filter(pk__in=pks, split_is_named=False).values_list(*columns))
        # What was imported meanwhile went where its group was, so it must move with it.
        groups = {group for _pk, group, _split in rows}
        newer = self.stored.filter(pk__gt=self.last, group_digest__in=groups, split_is_named=False)
        fixed = dict.fromkeys(held_to_train(self.project, groups), TRAIN)
        moves, before = defaultdict(list), {}
        for pk, group, old in [*rows, *newer.values_list(*columns)]:
            new = fixed.get(group) or self.named.get(group)
            if (new := new or deal(group, self.params["dev"], self.params["test"])) != old:
                moves[new].append(pk)
                before[pk] = {"split": old}
        for split, moved in moves.items():
            Item.stored.filter(pk__in=moved).update(split=split)
        copies.regroup(self.project, list(before))
        # Only training items follow adaptive overlap, or a design that gives them fewer votes.
        if before and (self.project.rules.adaptive or self.project.kind.parts):
            seats.reconcile(self.project, before)
            mark_changed(self.project, Item.stored.filter(pk__in=before))
        self.keep(before, {pk: {"split": split} for split, moved in moves.items() for pk in moved})
        return len(before)
