"""Editing, renaming, merging and deleting labels."""

from collections.abc import Iterable
from typing import Any, NotRequired, TypedDict

from annotation.accounts.models import User
from annotation.changes.models import Change
from annotation.changes.operations import Operation, Pass
from annotation.changes.starting import changing, start
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.corrections.relabelling import Merging, Names, Renaming
from annotation.corrections.undoing import LABELS
from annotation.work.models import Suggestion
from nlu.formats.names import INTENTS, SLOTS
from nlu.labels import names_in, refuse_former_names, siblings
from nlu.models import Intent, Slot
from nlu.usage import names_in_use

SORTS = {Intent: INTENTS, Slot: SLOTS}


class Saved(TypedDict):
    """A label that is about to go, for an undo."""

    name: str
    description: str
    retired: bool
    former_names: list[str]
    ties: list[str]


def update(label: Intent | Slot, name: str, by: User | None = None) -> None:
    """Follow an edit of the label, and give it the name."""
    project = label.project
    with changing(project):
        _read_again(label)
        known = project.gold.values_list("value", flat=True)
        if label.retired and {label.name, *label.former_names} & names_in(known)[type(label)]:
            raise Problem(
                "A gold item expects “{name}”. Edit it, or take it out of the gold, first.", name=label.name
            )
        if name == label.name:
            start(project, LabelEdit, Which(label=name), by)
        else:
            rename(label, name, by)


def rename(label: Intent | Slot, name: str, by: User | None, undoes: Change | None = None) -> Change:
    """Under the project's lock."""
    if siblings(label).filter(name=name).exists():
        raise Problem("“{name}” exists already. To make the two one, merge them.", name=name)
    refuse_former_names(siblings(label), [name])
    names = Names(old=label.name, new=name, sort=SORTS[type(label)])
    label.former_names = sorted({*label.former_names, label.name} - {name})
    label.name = name
    label.save(update_fields=["name", "former_names"])
    return start(label.project, Renaming, names, by, _arrow(names), undoes)


def merge(label: Intent | Slot, into: Intent | Slot, by: User | None = None) -> None:
    """Whatever either allowed, the merged label allows."""
    project = label.project
    with changing(project):
        _read_again(label)
        _read_again(into)
        earlier = {"label": _saved(label), "ties_before": _saved(into)["ties"]}
        if isinstance(label, Intent) and isinstance(into, Intent):
            into.slots.add(*label.slots.all())
        elif isinstance(label, Slot) and isinstance(into, Slot):
            are_tied = label.intents.exists() and into.intents.exists()
            into.intents.set([*label.intents.all(), *into.intents.all()] if are_tied else [])
        into.former_names = sorted({*into.former_names, *label.former_names, label.name})
        into.save(update_fields=["former_names"])
        label.delete()
        earlier["ties_after"] = _saved(into)["ties"]
        names = Names(old=label.name, new=into.name, sort=SORTS[type(label)], earlier=earlier)
        start(project, Merging, names, by, _arrow(names))


def delete(label: Intent | Slot, by: User | None = None) -> None:
    """Call it outside the lock: it reads every answer."""
    project = label.project
    with names_in_use(project) as used:
        _read_again(label)
        is_renaming = project.changes.under_way().filter(lane=LABELS).exists()
        if {label.name, *(label.former_names if is_renaming else ())} & used[type(label)]:
            raise Problem(
                "“{name}” occurs in answers or final labels, so it cannot be deleted. Retire or merge it.",
                name=label.name,
            )
        # A slot that lost its last tie would silently be allowed everywhere.
        for slot in label.slots.all() if isinstance(label, Intent) else ():
            if slot.intents.count() == 1:
                raise Problem(
                    "The slot “{slot}” is tied to this intent alone. Change or delete it first.",
                    slot=slot.name,
                )
        which = Which(label=label.name, sort=SORTS[type(label)], earlier=_saved(label))
        label.delete()
        start(project, LabelDeletion, which, by, label.name)


def ties_of(label: Intent | Slot) -> Any:
    return label.slots if isinstance(label, Intent) else label.intents


def _saved(label: Intent | Slot) -> Saved:
    return Saved(
        name=label.name,
        description=label.description,
        retired=label.retired,
        former_names=label.former_names,
        ties=[each.name for each in ties_of(label).all()],
    )


def _arrow(names: Names) -> str:
    return f"{names['old']} → {names['new']}"


def _read_again(label: Intent | Slot) -> None:
    try:
        label.refresh_from_db()
    except type(label).DoesNotExist:
        raise Problem("“{name}” was merged or deleted meanwhile.", name=label.name) from None


class Which(TypedDict):
    label: str
    sort: NotRequired[str]
    earlier: NotRequired[Saved]


class LabelEdit(Operation[Which]):
    """The suggestions go, and a worker makes them anew, to fit."""

    name, caption, lane = "edit-label", _("Editing a label"), LABELS

    def size(self) -> int:
        return Suggestion.stored.filter(item__project=self.project).count()

    def passes(self) -> list[Pass]:
        return [Pass(self._suggested, self._apply)]

    def _suggested(self) -> Iterable[int]:
        return Suggestion.stored.filter(item__project=self.project).values_list("item", flat=True)

    def _apply(self, pks: list[int]) -> None:
        Suggestion.stored.filter(item__in=pks).delete()


class LabelDeletion(LabelEdit):
    name, caption, undone_by = "delete-label", _("Deleting a label"), "restore-label"
