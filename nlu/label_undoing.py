"""Undoing the renaming, merging and deleting of labels."""

from collections.abc import Mapping
from typing import Any

from annotation.accounts.models import User
from annotation.changes.models import Change
from annotation.core.problems import Problem
from annotation.corrections.relabelling import PartingLabels
from annotation.corrections.undoing import Undo
from annotation.projects.models import Project
from nlu.labels import refuse_former_names
from nlu.models import Intent, Slot
from nlu.relabelling import SORTS, Saved, rename, ties_of


class RenamingBack(Undo):
    name, happens_once = "rename-label-back", True

    @classmethod
    def begin(cls, change: Change, by: User | None) -> Change:
        old, new = change.params["old"], change.params["new"]
        label = _holder(change.project, _model(change), old)
        if not label or label.name != new:
            raise Problem("“{name}” has been renamed, merged or deleted since. Undo that first.", name=new)
        return rename(label, old, by, undoes=change)


class Unmerging(PartingLabels):
    name = "unmerge-labels"

    @classmethod
    def begin(cls, change: Change, by: User | None) -> Change:
        project, model, earlier = change.project, _model(change), change.params["earlier"]
        saved: Saved = earlier["label"]
        if into := _holder(project, model, saved["name"]):
            # Those of its former names that an earlier undo has given back are no longer its own.
            saved["former_names"] = [name for name in saved["former_names"] if name in into.former_names]
            into.former_names = sorted(set(into.former_names) - {saved["name"], *saved["former_names"]})
            into.save(update_fields=["former_names"])
            if set(ties_of(into).all()) == set(_tied(into, earlier["ties_after"])):
                ties_of(into).set(_tied(into, earlier["ties_before"]))
        _bring_back(project, model, saved)
        return super().begin(change, by)


class Undeleting(Undo):
    name, undone_by, happens_once = "restore-label", "", True

    @classmethod
    def begin(cls, change: Change, by: User | None) -> Change:
        _bring_back(change.project, _model(change), change.params["earlier"])
        return super().begin(change, by)


def _model(change: Change) -> type[Intent | Slot]:
    params: Mapping[str, Any] = change.params
    if "sort" not in params:
        raise Problem("This change was made by an older version, which kept nothing for an undo.")
    return Intent if params["sort"] == SORTS[Intent] else Slot


def _holder(project: Project, model: type[Intent | Slot], former_name: str) -> Intent | Slot | None:
    return next(
        (each for each in model.objects.filter(project=project) if former_name in each.former_names), None
    )


def _tied(label: Intent | Slot, names: list[str]) -> list[Any]:
    """The labels of the other sort that have these names, or had them."""
    others = (Slot if isinstance(label, Intent) else Intent).objects.filter(project=label.project)
    return [each for each in others if {each.name, *each.former_names}.intersection(names)]


def _bring_back(project: Project, model: type[Intent | Slot], saved: Saved) -> None:
    labels, names = model.objects.filter(project=project), [saved["name"], *saved["former_names"]]
    if taken := labels.filter(name__in=names).first():
        raise Problem(
            "There is a label “{name}” again, so the earlier one cannot come back.", name=taken.name
        )
    refuse_former_names(labels, names)
    label = labels.create(project=project, **{name: value for name, value in saved.items() if name != "ties"})
    ties_of(label).set(_tied(label, saved["ties"]))
