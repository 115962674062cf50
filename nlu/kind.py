"""Intents and slots, as the loop sees them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from django.utils.translation import gettext

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import validate
from annotation.core.tokens import tokenise
from annotation.kinds.judgments import Verdict
from annotation.kinds.model_spec import Arm
from annotation.kinds.protocol import TaskKind
from annotation.kinds.records import Rename
from annotation.projects.models import Project
from nlu import formats, labels
from nlu.dictionaries.using import frozen_labels, pre_tag
from nlu.domain import (
    analysis,
    assistance,
    browsing,
    consensus,
    consistency,
    editing,
    inference,
    marking,
    paper,
    records,
    tagging,
)
from nlu.domain.rules import Rules
from nlu.domain.spans import as_slots, as_spans, split_at_edges, to_tags
from nlu.domain.types import Content, Example, Label, Layout, Prediction, Screen, Tagged
from nlu.formats import names


class Nlu(TaskKind[Project]):
    name = "nlu"
    title = _("Intents and slots")
    summary = _("Tag each utterance's intent and slots, and train a model that predicts both.")
    rules = Rules
    formats = formats
    analysis = analysis
    assistance = assistance
    browsing = browsing
    consensus = consensus
    consistency = consistency
    editing = editing
    inference = inference
    marking = marking
    names = names
    suggestions = assistance
    tallies = {
        "spans": _("Agreed spans"),
        "disputed_intent": _("Disputed over the intent"),
        "disputed_slots": _("Disputed over a span"),
    }

    parse = staticmethod(records.parse)
    add_final = staticmethod(records.add_final)
    record = staticmethod(records.record)
    report = staticmethod(paper.report)
    current_names = staticmethod(labels.current_names)
    label_set = staticmethod(labels.label_set)
    frozen_labels = staticmethod(frozen_labels)
    pre_tag = staticmethod(pre_tag)

    def recognises(self, record: Json) -> bool:
        return "text" in record and "candidates" not in record

    def identity(self, content: Content) -> Json:
        return {"text": content["text"]}

    def texts(self, content: Content) -> list[str]:
        return [content["text"]]

    def rewrite(self, content: Content, change: Callable[[str], str]) -> Content:
        return {"text": change(content["text"])}

    def default_group(self, content: Content) -> str:
        return content["text"]

    def present(self, project: Project, content: Content, layout: Layout) -> Screen:
        tokens = [[token.start, token.end] for token in tokenise(content["text"])]
        shown: Screen = {"text": content["text"], "tokens": tokens, "labels": labels.describe_labels(project)}
        if "given" in layout:
            shown["given"] = labels.current_names(project)(layout["given"])
        if "edits" in layout:
            shown["unlabelled"] = _unlabelled(layout["edits"])
        return shown

    def clean_answer(self, project: Project, content: Content, layout: Layout, answer: object) -> Label:
        given = validate(records.Labels, answer).clean(content["text"])
        offered, is_edit = labels.label_set(project, with_retired=False), "edits" in layout
        if "given" in layout:
            current: Rename = labels.current_names(project)
            return tagging.check_rest(current(given), current(layout["given"]), offered)
        if is_edit:  # what a reviewer leaves out stays as it was, labelled or not
            given = layout["edits"] | given
        try:
            return tagging.check_answer(given, offered, is_edit)
        except Problem:  # a screen that was opened before a label was renamed still sends the old name
            rename: Rename = labels.current_names(project)
            return tagging.check_answer(rename(given), offered, is_edit)

    def missing_parts(self, project: Project) -> Callable[[Label], set[str]]:
        return partial(tagging.missing_parts, label_set=labels.label_set(project, with_retired=False))

    def with_given(self, layout: Layout, final: Label | None) -> Layout:
        return {"given": final} if final and _unlabelled(final) else {}

    def lay_out_again(self, content: Content, answer: Label) -> Layout:
        return {"edits": answer}

    def decide(self, answer: Label, final: Label | None, rules: Rules) -> Label:
        return final | answer if final else answer

    def warnings(self, project: Project) -> list[str]:
        if project.intents.exists() or project.slots.exists():
            return []
        return [gettext("This project has no intents or slots yet. A researcher must define them first.")]

    def describe(self, judgments: Tagged, verdict: Verdict[Label]) -> Json:
        """The paper's Table 1, with a row of tags for the label and for each annotator."""
        text = judgments.content["text"]
        rows = [(None, verdict.label)] * bool(verdict.label) + list(judgments.answers.items())
        spans = [as_spans(label.get("slots", ())) for name, label in rows]
        pieces = split_at_edges(
            [token[:2] for token in tokenise(text)], [span for row in spans for span in row]
        )
        return {
            "text": text,
            "pieces": [text[start:end] for start, end in pieces],
            "is_final": bool(judgments.final),
            "rows": [
                {
                    "annotator": name,
                    "intent": label.get("intent"),
                    "tags": to_tags(pieces, own) if "slots" in label else [],
                }
                for (name, label), own in zip(rows, spans, strict=True)
            ],
        }

    def example(self, content: Content, label: Label, keep_unlabelled: bool = False) -> Example:
        return {**content, **label}

    def clean_prediction(self, content: Content, prediction: Json) -> Prediction:
        if not prediction.keys() & {"intent", "slots"}:
            raise Problem("A prediction needs “intent” or “slots”.")
        given = validate(records.Labels, prediction)
        return {"intent": given.intent, "slots": as_slots(given.spans(content["text"]))}

    def passages(self, content: Content) -> Iterable[Sequence[str]]:
        return [[content["text"]]]

    def arms(self, project: Project) -> list[Arm]:
        return [
            Arm(paper.BEFORE, "attention-rnn", changes={"general_vectors": False}),
            Arm(paper.AFTER, "attention-rnn", takes_vectors=True, needs_vectors=True),
        ]


def _unlabelled(label: Label) -> list[str]:
    return [part for part in ("intent", "slots") if part not in label]


KIND = Nlu()
