"""What other tools hold and we cannot, and the other way round."""

from bisect import bisect
from collections.abc import Iterable

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Losses
from nlu.domain.spans import Span, as_slots
from nlu.domain.types import Slot

OURS = "marubatsu"  # the key for what another tool has no field for

OVERLAPPING = _("Spans left out because they overlap a longer or earlier one: {count}.")
FURTHER_INTENTS = _("Intents left out because an utterance has only one, the first: {count}.")
RELATIONS = _("Relations between spans, which were left out: {count}.")
DETAILS = _("Spans that lose their role, group or synonym: {count}.")
SYNONYMS = _("Synonyms, patterns and lookup tables, which were left out: {count}.")
REPLACED = _("Annotations that the same person's later one replaced: {count}.")
ANSWERS = _("Annotators' own answers left out, as the format holds one label for each item: {count}.")
UNLABELLED = _("Items left out because they lack a label that the format needs: {count}.")
NO_WORDS = _("Rows without any words, which were left out: {count}.")
RESPACED = _("Texts whose white space the format changes: {count}.")


def without_overlaps(spans: Iterable[Span], losses: Losses) -> list[Slot]:
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start - span.end):
        place = bisect(kept, span)
        if any(
            span.start < each.end and each.start < span.end for each in kept[max(0, place - 1) : place + 1]
        ):
            losses[OVERLAPPING] += 1
        else:
            kept.insert(place, span)
    return as_slots(kept)


def first_intent(intents: list[str], losses: Losses) -> Json:
    losses[FURTHER_INTENTS] += len(intents[1:])
    return {"intent": intents[0]} if intents else {}


def count_answers(record: Json, losses: Losses) -> None:
    losses[ANSWERS] += len(record.get("annotations", ()))
