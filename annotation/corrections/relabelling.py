"""Carrying a change of label names into all that was said, and taking a merge out of it again."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NotRequired, TypedDict, cast

from annotation.changes.merged_votes import MERGE
from annotation.changes.models import Kept
from annotation.changes.operations import Operation, Pass, weighed
from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.corrections import states
from annotation.corrections.states import State, with_current_names
from annotation.corrections.undoing import LABELS, Undo
from annotation.db import bulk
from annotation.kinds.records import Rename
from annotation.work.models import Assignment, Suggestion

_SAID = ["final", "gold", "answers"]


class Names(TypedDict):
    old: str
    new: str
    sort: NotRequired[str]
    """As `kinds.names` has it."""
    earlier: NotRequired[Mapping[str, Any]]
    """What the kind needs to bring a merged label back."""


class Renaming(Operation[Names]):
    """An answer gets a new revision, so what its annotator gave stays."""

    name, caption, lane = "rename-label", _("Renaming a label"), LABELS
    undone_by = "rename-label-back"

    def passes(self) -> list[Pass]:
        return [Pass(lambda: weighed(self.stored), self._apply)]

    def catch_up(self, pks: list[int]) -> None:
        self._apply(pks)

    def note(self, before: Mapping[int, State], after: Mapping[int, State]) -> None:
        """A renaming is undone by another, so it keeps nothing."""

    def _apply(self, pks: list[int]) -> int:
        rename = self._rename()
        Suggestion.stored.filter(item__in=pks).delete()  # a worker makes them anew, to fit
        shown = Assignment.objects.filter(item__in=pks, suggestion__isnull=False)
        rows = shown.values_list("pk", "suggestion")
        bulk.update(
            Assignment,
            [{"id": pk, "suggestion": new} for pk, old in rows if old and (new := rename(old)) != old],
        )
        before, after = {}, {}
        for pk, old in states.read(pks, _SAID).items():
            if (renamed := with_current_names(old, rename)) != old:
                before[pk], after[pk] = _differing(old, renamed), _differing(renamed, old)
        states.write(self.project, after, gold_follows=False)
        self.note(before, after)
        return len(after)

    def _rename(self) -> Rename:
        """Only its own name, so that a later merge finds its labels and can keep them for its undo."""
        project, params = self.project, self.params
        if not (names := project.kind.names) or "sort" not in params:
            return project.kind.current_names(project)
        is_back = (params["sort"], params["old"]) in names.labels_of(project)
        return partial(
            names.respelled, spellings={} if is_back else {params["sort"]: {params["old"]: params["new"]}}
        )


class Merging(Renaming):
    name, caption, undone_by = MERGE, _("Merging labels"), "unmerge-labels"

    def note(self, before: Mapping[int, State], after: Mapping[int, State]) -> None:
        self.keep(before, after)


class PartingLabels(Undo):
    """Each answer goes back on its own, so that a later vote keeps no earlier one under the merged name."""

    undone_by, happens_once = "", True

    def catch_up(self, pks: list[int]) -> None:
        self.restore(list(self.standing.filter(item__in=pks).values_list("item", flat=True)))

    def restorable(self, rows: list[Kept]) -> dict[int, State]:
        rename, pks = self.project.kind.current_names(self.project), [kept.item_id for kept in rows]
        now, later, wanted = states.read(pks, _SAID), self.changed_later(pks), {}
        for kept in rows:
            before, after = (
                with_current_names(side, rename) for side in (kept.before, kept.after or State())
            )
            changed = cast(Json, _differing(after, with_current_names(now[kept.item_id], rename)))
            stay = changed.keys() | later[kept.item_id]
            state = cast(State, {name: part for name, part in before.items() if name not in stay})
            if answers := before.get("answers"):
                state["answers"] = {
                    seat: {**now[kept.item_id]["answers"][seat], "value": each["value"]}
                    for seat, each in answers.items()
                    if seat not in changed.get("answers", ())
                }
            if any(state.values()):
                wanted[kept.item_id] = state
        return wanted


def _differing(state: State, other: State) -> State:
    """The parts, and of the answers the single ones, in which it is not as the other."""
    found = cast(State, {name: part for name, part in state.items() if part != other.get(name)})
    if "answers" in found:
        others = {seat: each["value"] for seat, each in other["answers"].items()}
        found["answers"] = {
            seat: each for seat, each in state["answers"].items() if each["value"] != others.get(seat)
        }
    return found
