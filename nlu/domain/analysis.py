"""Looking into a run's predictions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.kinds.analysis import Background, Figure, Tally
from nlu.domain.metrics import OVERALL, Metrics, metrics_of, slot_errors, spans_of, tally_utterance
from nlu.domain.spans import Span
from nlu.domain.types import Example, Label, Prediction

SLOT_ERRORS = ("missed", "spurious", "wrong_edge", "wrong_label")

FIGURES: Mapping[str, Figure] = {
    "intent_accuracy": Figure(_("Intent accuracy")),
    "slot_f1": Figure(_("Slot F1")),
    "exact_match": Figure(_("Exact match")),
    "known_f1": Figure(_("Slot F1, known words"), needs_training_data=True),
    "unknown_f1": Figure(_("Slot F1, unknown words"), needs_training_data=True),
    "precision": Figure(_("Precision")),
    "recall": Figure(_("Recall")),
    "f1": Figure(_("F1 by slot")),
    "f1_in_intent": Figure(_("By intent and slot")),
    "intent_recall": Figure(_("Accuracy by intent")),
    "intent_precision": Figure(_("Precision by intent")),
    "intent_f1": Figure(_("F1 by intent")),
    "confusion": Figure(_("True and predicted intent")),
    "missed": Figure(_("Missed"), is_fault=True),
    "spurious": Figure(_("Spurious"), is_fault=True),
    "wrong_edge": Figure(_("Wrong edge"), is_fault=True),
    "wrong_label": Figure(_("Wrong label"), is_fault=True),
}
HEADLINE: Sequence[str] = OVERALL
FURTHER: Sequence[str] = ("known_f1", "unknown_f1")
BY_LABEL: Sequence[str] = ("f1", "intent_recall")
DECISIVE = "exact_match"
MERGE_RULE = _("The intent and each span need a majority of the answers. A reviewer settles disputes.")


def gap(example: Example, prediction: Prediction) -> Problem | None:
    return None  # what a prediction leaves out is wrong


def agrees(example: Example, other: Example) -> bool:
    return example["text"] == other["text"]


def words(row: Example) -> Iterable[str]:
    return row["words"]


def tally(example: Example, prediction: Prediction, background: Background) -> Tally:
    return tally_utterance(example, prediction, background.unknown_words)


def metrics(totals: Tally, pairs: Iterable[tuple[Example, Prediction]]) -> Metrics:
    return metrics_of(totals)


def show(example: Example, predictions: Sequence[Prediction]) -> Json:
    """The label's line and each prediction's."""
    wanted = spans_of(example)
    labels: list[Label | Prediction] = [example, *predictions]
    lines = []
    for label in labels:
        errors = slot_errors(wanted, spans_of(label)) if "slots" in example else ()
        lines.append(
            {
                "intent": label.get("intent"),
                "wrong_intent": "intent" in example and label.get("intent") != example["intent"],
                "pieces": list(_pieces(example["text"], spans_of(label))),
                "errors": [(FIGURES[error].caption, span.label) for error, span in errors],
            }
        )
    return {"text": example["text"], "label": lines[0], "predictions": lines[1:]}


def _pieces(text: str, spans: Set[Span]) -> Iterator[tuple[str, str]]:
    """The text in stretches, each with its slot's name or with none."""
    done = 0
    for span in sorted(spans):
        yield from [(text[done : span.start], ""), (text[span.start : span.end], span.label)]
        done = span.end
    yield text[done:], ""
