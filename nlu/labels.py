"""A project's intents and slots."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from annotation.core.problems import Problem
from annotation.db.prepared import prepared
from annotation.kinds.records import Rename
from annotation.projects.models import Project
from nlu.domain.tagging import renamed
from nlu.domain.types import Label, LabelSet, OfferedLabel, OfferedLabels
from nlu.models import Intent, LabelStamp, Slot


class _Copy(NamedTuple):
    """Shared by all requests, so no one may change it."""

    offered: OfferedLabels
    offered_set: LabelSet
    whole_set: LabelSet
    current_names: Rename


@prepared
def _stamp(project: Any) -> QuerySet[LabelStamp, Any]:
    return LabelStamp.objects.filter(project=project).values_list("value", flat=True)


def _copy_of(project: Project) -> _Copy:
    """Every answer and claim needs the labels, which may have thousands of ties and seldom change."""
    for stamp in _stamp(project.pk):
        return _kept(project.pk, stamp)
    return _read(project.pk)


@lru_cache(maxsize=32)
def _kept(project: int, stamp: UUID) -> _Copy:
    return _read(project)


def _read(project: int) -> _Copy:
    intents, slots = (list(model.objects.filter(project=project)) for model in (Intent, Slot))
    ties = defaultdict(list)
    tied = Slot.intents.through.objects.filter(slot__project=project).order_by("intent")
    for slot, intent in tied.values_list("slot", "intent__name"):
        ties[slot].append(intent)

    def as_set(intents: list[Any], slots: list[Any]) -> LabelSet:
        return {
            "intents": [each.name for each in intents],
            "slots": {each.name: ties[each.pk] for each in slots},
        }

    def described(label: Any) -> OfferedLabel:
        return {"name": label.name, "description": label.description}

    def renames(labels: list[Any]) -> dict[str, str]:
        return {old: each.name for each in labels for old in each.former_names}

    live_intents, live_slots = ([each for each in labels if not each.retired] for labels in (intents, slots))
    offered: OfferedLabels = {
        "intents": [described(each) for each in live_intents],
        "slots": [{**described(each), "intents": ties[each.pk]} for each in live_slots],
    }
    rename = partial(renamed, intents=renames(intents), slots=renames(slots))
    return _Copy(offered, as_set(live_intents, live_slots), as_set(intents, slots), rename)


def describe_labels(project: Project) -> OfferedLabels:
    return _copy_of(project).offered


def label_set(project: Project, with_retired: bool = True) -> LabelSet:
    copy = _copy_of(project)
    return copy.whole_set if with_retired else copy.offered_set


def current_names(project: Project) -> Rename:
    return _copy_of(project).current_names


def names_in(labels: Iterable[Label]) -> dict[type[Intent | Slot], set[str]]:
    names: dict[type[Intent | Slot], set[str]] = {Intent: set(), Slot: set()}
    for label in labels:
        if "intent" in label:
            names[Intent].add(label["intent"])
        names[Slot].update(slot["label"] for slot in label.get("slots", ()))
    return names


def add_labels(project: Project, model: type[Intent | Slot], descriptions: dict[str, str]) -> None:
    """Add those that are new. One that exists keeps its description and ties."""
    refuse_former_names(model.objects.filter(project=project), descriptions)
    for name, description in descriptions.items():
        model.objects.get_or_create(project=project, name=name, defaults={"description": description})


def siblings(label: Intent | Slot) -> QuerySet[Any]:
    return type(label).objects.filter(project=label.project).exclude(pk=label.pk)


def refuse_former_names(labels: QuerySet[Any], names: Collection[str]) -> None:
    """Old files and runs still use a former name, so it can never mean anything else."""
    for current, former in labels.values_list("name", "former_names"):
        if taken := set(former).intersection(names):
            raise Problem("“{name}” is a former name of “{current}”.", name=min(taken), current=current)
