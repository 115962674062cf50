"""Changing a project's settings, with all that follows from them."""

from copy import copy
from typing import TypedDict

from annotation.accounts.models import User
from annotation.changes.operations import Operation, Pass, ids, weighed
from annotation.changes.pace import Keys
from annotation.changes.starting import changing, start
from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN
from annotation.projects.models import Item, Project
from annotation.quality.overlaps import keep_labels
from annotation.work import seats
from annotation.work.marks import mark_changed

_SETTINGS = ["name", "guideline", "overlap", "lease_minutes", "dev_share", "test_share", "rule_values"]


def save_settings(project: Project, by: User | None = None) -> None:
    """Store this instance's settings. Read and change it inside `editing`, or another edit may be lost."""
    given, before = {name: getattr(project, name) for name in _SETTINGS}, copy(project)
    with changing(before):
        given["guideline_version"] = before.guideline_version + (given["guideline"] != before.guideline)
        vars(project).update(given)
        project.save(update_fields=[name for name in given if given[name] != getattr(before, name)])
        if project.overlap != before.overlap or project.rules != before.rules:
            last = max(ids(Item.stored.order_by("-pk"))[:1], default=0)
            params: Settings = {"before": _terms(before), "after": _terms(project), "last_item": last}
            start(before, Reconfiguring, params, by)


class Terms(TypedDict):
    overlap: int
    rule_values: Json


class Settings(TypedDict):
    before: Terms
    after: Terms
    last_item: int
    """Those that come later are imported under the newer settings."""


def _terms(project: Project) -> Terms:
    return {"overlap": project.overlap, "rule_values": project.rule_values}


class Reconfiguring(Operation[Settings]):
    name, caption, lane = "settings", _("Applying the settings"), "seats"

    def passes(self) -> list[Pass]:
        return [Pass(self._items, self._apply)]

    def catch_up(self, pks: list[int]) -> None:
        self._apply(pks)

    def _items(self) -> Keys:
        return weighed(self.stored.filter(pk__lte=self.params["last_item"]))

    def _apply(self, pks: list[int]) -> int:
        before, after = self._under(self.params["before"]), self._under(self.params["after"])
        items = Item.stored.filter(pk__in=pks)
        followers = items.filter(has_own_overlap=False)
        if after.overlap > before.overlap:
            keep_labels(before, followers, after.overlap)
        if before.rules.adaptive and not after.rules.adaptive:
            keep_labels(before, items.filter(split=TRAIN), after.overlap)
        if after.overlap != before.overlap:
            followers.update(overlap=after.overlap)
        seats.reconcile(self.project, pks)
        mark_changed(self.project, items)
        return len(pks)

    def _under(self, terms: Terms) -> Project:
        project = copy(self.project)
        vars(project).update(terms)
        return project
