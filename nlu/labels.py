"""A project's intents and slots."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from django.db import transaction

from annotation.domain import Json
from annotation.domain.problems import Problem
from annotation.projects.models import Project
from annotation.quality.models import Decision
from annotation.work.models import Answer
from nlu.domain.tagging import renamed
from nlu.models import Intent, Slot


def describe_labels(project: Project) -> Json:
    ties: dict[int, list[str]] = {}
    for slot_id, intent in project.slots.order_by("intents").values_list("pk", "intents__name"):
        ties.setdefault(slot_id, []).extend([intent] if intent else [])
    return {
        "intents": list(project.intents.values("name", "description")),
        "slots": [
            {"name": name, "description": description, "intents": ties.get(pk, [])}
            for pk, name, description in project.slots.values_list("pk", "name", "description")
        ],
    }


def label_set(project: Project) -> Json:
    labels = describe_labels(project)
    return {
        "intents": [intent["name"] for intent in labels["intents"]],
        "slots": {slot["name"]: slot["intents"] for slot in labels["slots"]},
    }


def names_in(labels: Iterable[Json]) -> dict[type[Intent | Slot], set[str]]:
    names: dict[type[Intent | Slot], set[str]] = {Intent: set(), Slot: set()}
    for label in labels:
        if "intent" in label:
            names[Intent].add(label["intent"])
        names[Slot].update(slot["label"] for slot in label.get("slots", ()))
    return names


def current_names(project: Project) -> Callable[[Json], Json]:
    intents, slots = (
        {old: name for name, former in labels.values_list("name", "former_names") for old in former}
        for labels in (project.intents, project.slots)
    )
    return partial(renamed, intents=intents, slots=slots)


def add_labels(project: Project, model: type[Intent | Slot], descriptions: dict[str, str]) -> None:
    """Add those that are new. One that exists keeps its description and ties."""
    for name, description in descriptions.items():
        model.objects.get_or_create(project=project, name=name, defaults={"description": description})


def _is_used(label: Intent | Slot) -> bool:
    answers = Answer.objects.filter(assignment__project=label.project).values_list("value", flat=True)
    finals = Decision.objects.filter(item__project=label.project).values_list("value", flat=True)
    return label.name in names_in(chain(answers.iterator(), finals.iterator()))[type(label)]


@transaction.atomic
def delete_label(label: Intent | Slot) -> None:
    label.project.lock()
    if _is_used(label):
        raise Problem("“{name}” occurs in answers or final labels, so it cannot be deleted.", name=label.name)
    # A slot that lost its last tie would silently be allowed everywhere.
    for slot in label.slots.all() if isinstance(label, Intent) else ():
        if slot.intents.count() == 1:
            raise Problem(
                "The slot “{slot}” is tied to this intent alone. Change or delete it first.", slot=slot.name
            )
    label.delete()
