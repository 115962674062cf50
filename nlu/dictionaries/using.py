"""A project's dictionaries at work: tagging an item as it is handed out, and going into a snapshot."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet, Value

from annotation.assistance.models import Options
from annotation.core.batches import batched
from annotation.core.tokens import tokenise
from annotation.db.prepared import prepared
from annotation.privacy.screening import choices_of
from annotation.projects.models import Project
from nlu import labels
from nlu.dictionaries.storing import dictionaries, entries, present_name
from nlu.domain.dictionary import ANY_SLOT, Frozen, known, stretches
from nlu.domain.examples import sample_inputs
from nlu.domain.spans import Span, as_slots
from nlu.domain.types import Content, Label, LabelSet, Layout
from nlu.models import Dictionary

TAGGED_LENGTH = 300
"""An annotator waits for it, so only so much of a text is looked up."""


@prepared
def _whole(project: Any) -> QuerySet[Dictionary, Any]:
    return Dictionary.objects.filter(project=project, is_whole=Value(True)).values_list("pk", "longest")


def pre_tag(project: Project, content: Content, layout: Layout) -> Label | None:
    """Spans without an intent. A phrase of several slots gets the first that its newest dictionary lists."""
    given = layout.get("given", {})
    if "slots" in given or not (longest := dict(_whole(project.pk))) or not Options.of(project).suggest:
        return None
    present, intent = present_name(project), labels.current_names(project)(given).get("intent")
    offered = labels.label_set(project, with_retired=False)["slots"]
    allowed = {slot for slot, ties in offered.items() if not (ties and intent) or intent in ties}
    tokens = [token[:2] for token in tokenise(content["text"]) if token.end <= TAGGED_LENGTH]
    found = list(stretches(content["text"][:TAGGED_LENGTH], tokens, max(longest.values())))
    slots: dict[str, str] = {}
    for keys in batched({match.key for match in found}):
        listed = entries(list(longest)).filter(key__in=keys).order_by("-dictionary_id", "pk")
        for key, slot in listed.values_list("key", "slot"):
            if present(slot) in allowed:
                slots.setdefault(key, present(slot))
    spans = [Span(match.start, match.end, slots[match.key]) for match in known(found, slots)]
    return {"slots": as_slots(spans)} if spans else None


class FrozenLabels(LabelSet, total=False):
    dictionary: Frozen


def frozen_labels(project: Project) -> FrozenLabels:
    frozen, names = _freeze(project), labels.label_set(project)
    kept = FrozenLabels(intents=names["intents"], slots=names["slots"])
    return kept | {"dictionary": frozen} if any(frozen.values()) else kept


def _freeze(project: Project) -> Frozen:
    """Without what has a masked detail, and without the slots that are retired or deleted."""
    present, choices = present_name(project), choices_of(project)
    slots = {ANY_SLOT, *labels.label_set(project, with_retired=False)["slots"]}
    frozen = Frozen(listed=defaultdict(dict), tagged=defaultdict(dict), values=defaultdict(dict))
    rows = entries(dictionaries(project)).order_by("dictionary_id", "pk")  # the newest overwrites
    for slot, key, phrase, value, item in rows.values_list(
        "slot", "key", "phrase", "value", "item"
    ).iterator():
        is_masked = any(text and choices.mask(text) != text for text in (phrase, value))
        if (slot := present(slot)) in slots and not is_masked:
            if slot != ANY_SLOT:
                (frozen["tagged"] if item else frozen["listed"])[slot][key] = phrase
            if value:
                frozen["values"][slot][key] = value
    frozen["samples"] = {slot: sample_inputs(list(each.values())) for slot, each in frozen["listed"].items()}
    return frozen
