"""Correcting an utterance: its spans move with their words."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import validate
from annotation.core.text_edits import move
from annotation.kinds.editing import Text
from nlu.domain.records import Labels
from nlu.domain.rules import Rules
from nlu.domain.spans import Span, as_slots, as_spans
from nlu.domain.types import Content, Label, Layout, Tagged

QUESTION = _("The edit changes tagged words: {words}. Do the tags still hold?")
CONSEQUENCE = _("Tags that no longer hold stay in the history, and the slots are labelled again.")
BLANK = [Text("text", _("Text"), "")]
BLANK_PART: list[Text] = []


class _Annotated(Labels):
    annotations: list[Labels] | None = None
    final: bool | None = None


def texts(content: Content) -> list[Text]:
    return [Text("text", _("Text"), content["text"])]


def with_texts(content: Content, texts: Mapping[str, str]) -> Content:
    return content | {"text": texts.get("text", content["text"])}


def new_record(texts: Mapping[str, str]) -> Json:
    return {"text": texts["text"]}


def new_part(content: Content, texts: Mapping[str, str]) -> Json:
    return {**content}


def moved_spans(spans: list[Span], old: str, new: str) -> tuple[list[Span], list[Span]]:
    """The spans in the new text, and those of the old whose words changed."""
    moves = {span: move(old, new, span.start, span.end) for span in spans}
    placed: list[Span] = []
    cut = []
    for span in sorted(spans, key=lambda span: moves[span].is_cut):  # whole words have the first claim
        start, end, is_cut = moves[span]
        for other in sorted(placed):
            if other.start < end and start < other.end:
                start, end = (start, other.start) if start < other.start else (other.end, end)
                is_cut = True
        if new[start:end].strip():
            placed.append(Span(start, end, span.label))
        if is_cut:
            cut.append(span)
    return placed, cut


def doubts(said: Label, old: Content, new: Content) -> list[str]:
    cut = moved_spans(as_spans(said.get("slots", ())), old["text"], new["text"])[1]
    return [old["text"][span.start : span.end] for span in cut]


def carry(said: Label, old: Content, new: Content, holds: bool) -> Label:
    spans, cut = moved_spans(as_spans(said.get("slots", ())), old["text"], new["text"])
    carried = said.copy()
    if cut and not holds:
        del carried["slots"]  # all of them: the rest alone would say that these words are no slot
    elif "slots" in said:
        carried["slots"] = as_slots(spans)
    return carried


def is_empty(said: Label) -> bool:
    return not said


def reopened(old: Content, new: Content) -> Content:
    return new


def carry_layout(layout: Layout, old: Content, new: Content) -> Layout:
    return layout | {"given": carry(layout["given"], old, new, holds=True)} if "given" in layout else layout


def fits(layout: Layout, content: Content) -> bool:
    return True


def completed(raw: Json, stored: Callable[[], Content]) -> Json:
    return _with_edited_label(raw if raw.get("text") is not None else raw | stored())


def _with_edited_label(raw: Json) -> Json:
    """Beside annotations a label is the agreed one, unless no annotator gave it: then someone typed it."""
    given = validate(_Annotated, raw)
    if given.final or not given.annotations:
        return raw
    intents = [each.intent for each in given.annotations]
    spans = [slot for each in given.annotations for slot in each.slots or ()]
    typed = {
        "intent": given.intent not in [None, *intents],
        "slots": any(each not in spans for each in given.slots or ()),
    }
    if not any(typed.values()):
        return raw
    return {name: value for name, value in raw.items() if typed.get(name, True)} | {"final": True}


def as_final(raw: Json) -> Json:
    return raw | {"final": True}


def unnamed(raw: Json) -> list[int]:
    return []


def updated(stored: Tagged, said: Tagged, unnamed: Collection[int]) -> Tagged:
    """Offsets that were left as they are exported go with their words, unless those words changed."""
    old, new, final = stored.content, said.content, said.final
    if (
        final
        and stored.final
        and final.get("slots") == stored.final.get("slots")
        and not doubts(final, old, new)
    ):
        return replace(said, final=carry(final, old, new, holds=True))
    return said


def overlaid(stored: Label | None, given: Label, agreed: Label | None, rules: Rules) -> Label | None:
    new: Any = {part: value for part, value in given.items() if value != (agreed or {}).get(part)}
    return (stored or Label()) | new or None


def outline(content: Content, final: Label | None) -> object:
    return [content["text"], final]


def in_words(content: Content, label: Label, rules: Rules) -> list[Text]:
    parts = [Text("intent", _("Intent"), label["intent"])] if "intent" in label else []
    if "slots" in label:
        pairs = [f"{name}={content['text'][start:end]}" for start, end, name in as_spans(label["slots"])]
        parts.append(Text("slots", _("Slots"), "; ".join(pairs) or "—"))
    return parts
