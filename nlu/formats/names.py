"""The intents and slots that an import brings, and that undoing it takes away."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.kinds.judgments import Judgments
from annotation.projects.models import Project
from nlu.domain.tagging import renamed
from nlu.labels import add_labels, current_names, names_in
from nlu.models import Entry
from nlu.usage import names_in_use

INTENTS, SLOTS = _("Intents"), _("Slots")


def labels_in(label: Json) -> Iterator[tuple[str, str]]:
    if "intent" in label:
        yield INTENTS, label["intent"]
    for slot in label.get("slots", ()):
        yield SLOTS, slot["label"]


def labels_of(project: Project, with_former: bool = False) -> set[tuple[str, str]]:
    return {
        (sort, name)
        for sort, labels in ((INTENTS, project.intents), (SLOTS, project.slots))
        for current, former in labels.values_list("name", "former_names")
        for name in [current, *(former if with_former else ())]
    }


def learn_labels(project: Project, imported: Iterable[Judgments]) -> None:
    given = (label for each in imported for label in [*each.answers.values(), each.final or {}])
    for model, names in names_in(map(current_names(project), given)).items():
        add_labels(project, model, dict.fromkeys(sorted(names), ""))


def respelled(label: Json, spellings: Mapping[str, Mapping[str, str]]) -> Json:
    return renamed(label, spellings.get(INTENTS, {}), spellings.get(SLOTS, {}))


def forget_labels(project: Project, labels: Iterable[Sequence[str]]) -> None:
    """One that a researcher has described, tied or listed in a dictionary is theirs, and stays."""
    if not (brought := {(sort, name) for sort, name in labels}):
        return
    entries = Entry.objects.filter(dictionary__project=project, dictionary__is_whole=True, item=None)
    brought -= {(SLOTS, slot) for slot in entries.values_list("slot", flat=True).distinct()}
    with names_in_use(project) as used:
        for sort, untied in (
            (INTENTS, project.intents.filter(slots=None)),
            (SLOTS, project.slots.filter(intents=None)),
        ):
            for label in untied:
                is_theirs = label.description or label.former_names or label.name in used[type(label)]
                if (sort, label.name) in brought and not is_theirs:
                    label.delete()
