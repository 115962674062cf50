"""Correcting an utterance: its spans move with their words."""

from collections.abc import Mapping

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.core.text_edits import move
from annotation.kinds.editing import Text
from nlu.domain.spans import Span, as_slots, as_spans
from nlu.domain.types import Content, Label, Layout

QUESTION = _("The edit changes tagged words: {words}. Do the tags still hold?")
CONSEQUENCE = _("Tags that no longer hold stay in the history, and the slots count as not labelled.")
BLANK = [Text("text", _("Text"), "")]


def texts(content: Content) -> list[Text]:
    return [Text("text", _("Text"), content["text"])]


def with_texts(content: Content, texts: Mapping[str, str]) -> Content:
    return content | {"text": texts.get("text", content["text"])}


def new_record(texts: Mapping[str, str]) -> Json:
    return {"text": texts["text"]}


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


def fits(layout: Layout, content: Content) -> bool:
    return True
