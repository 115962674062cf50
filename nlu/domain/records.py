"""Native NLU records, read and written."""

from itertools import pairwise

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.shapes import Name, Shape, Text, Whole, validate
from annotation.kinds.judgments import Judgments, Status, Verdict
from nlu.domain.rules import Rules
from nlu.domain.spans import Span, as_slots
from nlu.domain.types import Label, Tagged


class _Slot(Shape):
    start: Whole
    end: Whole
    label: Name


class Labels(Shape):
    intent: Name | None = None
    slots: list[_Slot] | None = None

    def spans(self, text: str) -> list[Span]:
        spans = [Span(slot.start, slot.end, slot.label) for slot in self.slots or ()]
        for index, span in enumerate(spans):
            if not 0 <= span.start < span.end <= len(text):
                raise _out_of_bounds(span, text).at(field=f"slots[{index}]")
        return spans

    def clean(self, text: str) -> Label:
        label: Label = {} if self.intent is None else {"intent": self.intent}
        if self.slots is not None:
            spans = sorted(self.spans(text))
            _check_taggable(spans, text)
            label["slots"] = as_slots(spans)
        return label


class _Annotation(Labels):
    annotator: Name


class Utterance(Labels):
    text: Text
    annotations: list[_Annotation] | None = None
    final: bool | None = None
    disputed: bool | None = None  # an export's remark, worked out anew from the annotations


def _out_of_bounds(span: Span, text: str) -> Problem:
    if span.end > len(text):
        return Problem(
            "The span ends at {end}, but the text has {length} characters. Offsets count code points.",
            end=span.end,
            length=len(text),
        )
    return Problem(
        "A span needs 0 ≤ start < end, but this one is [{start}, {end}).", start=span.start, end=span.end
    )


def _check_taggable(spans: list[Span], text: str) -> None:
    for span in spans:
        if text[span.start : span.end].isspace():
            raise Problem(
                "The span [{start}, {end}) holds only white space.", start=span.start, end=span.end
            ).at(field="slots")
    for first, second in pairwise(spans):
        if second.start < first.end:
            raise Problem(
                "The spans {first} and {second} overlap, which IOB tags cannot express.",
                first=f"[{first.start}, {first.end})",
                second=f"[{second.start}, {second.end})",
            ).at(field="slots")


def parse(raw: Json) -> tuple[Tagged, list[str]]:
    record = validate(Utterance, raw)
    answers = {}
    for index, annotation in enumerate(record.annotations or ()):
        with located(field=f"annotations[{index}]"):
            if annotation.annotator in answers:
                raise Problem("“{annotator}” annotates this utterance twice.", annotator=annotation.annotator)
            answers[annotation.annotator] = annotation.clean(record.text)
            if not answers[annotation.annotator]:
                raise Problem("An annotation needs “intent” or “slots”.")
    label = record.clean(record.text)
    # Beside annotations, a label is only what an export worked out from them.
    is_final = label and (record.final or not answers)
    judgments: Tagged = Judgments({"text": record.text}, answers, label if is_final else None)
    return judgments, list(record.unknown_fields())


def add_final(stored: Label, new: Label, rules: Rules) -> Label:
    for part in stored.keys() & new.keys():
        if stored.get(part) != new.get(part):
            raise Problem("It already has another final label.").at(field=part)
    return stored | new


def record(judgments: Tagged, verdict: Verdict[Label]) -> Json:
    fields: Json = {"text": judgments.content["text"], **verdict.label}
    if judgments.answers:
        fields["annotations"] = [{"annotator": name, **answer} for name, answer in judgments.answers.items()]
        if judgments.final:
            fields["final"] = True
    if verdict.status == Status.DISPUTED:
        fields["disputed"] = True
    return fields
