"""Intent accuracy, and slot F1 over exact character spans."""

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any, Final, TypedDict

from annotation.kinds.analysis import Key, Tally, count, ratio, total
from nlu.domain.spans import Span, as_spans
from nlu.domain.types import Example, Label, Prediction

OVERALL: Final = ("intent_accuracy", "slot_f1", "exact_match")
SLOT_FIGURES = ("precision", "recall", "f1")
INTENT_FIGURES = ("intent_precision", "intent_recall", "intent_f1")


class LabelMetrics(TypedDict):
    precision: float
    recall: float
    f1: float
    support: int


class Metrics(TypedDict):
    intent_accuracy: float | None
    slot_f1: float | None
    exact_match: float | None
    slots: dict[str, LabelMetrics]
    intents: dict[str, LabelMetrics]
    utterances: int


def score_predictions(pairs: Iterable[tuple[Any, Any]]) -> Metrics:
    """The metrics of (gold, predicted) pairs, of which either may be a bare label."""
    return metrics_of(total(tally_utterance(*pair) for pair in pairs))


def metrics_of(totals: Tally) -> Metrics:
    return {
        "intent_accuracy": ratio(totals, "intent_accuracy"),
        "slot_f1": ratio(totals, "slot_f1"),
        "exact_match": ratio(totals, "exact_match"),
        "slots": by_label(totals, SLOT_FIGURES),
        "intents": by_label(totals, INTENT_FIGURES),
        "utterances": count(totals, "exact_match"),
    }


def by_label(totals: Tally, figures: Sequence[str]) -> dict[str, LabelMetrics]:
    """As in seqeval, a label that was never predicted has precision 0, and one never wanted has recall 0."""
    precision, recall, f1 = figures
    return {
        label: {
            "precision": ratio(totals, precision, label) or 0.0,
            "recall": ratio(totals, recall, label) or 0.0,
            "f1": ratio(totals, f1, label) or 0.0,
            "support": count(totals, recall, label),
        }
        for label in sorted(key[1] for key in totals if key[0] == f1)
    }


def words_in(row: Example, start: int, end: int) -> list[str]:
    pairs = zip(row["tokens"], row["words"], strict=True)
    return [word for (first, last), word in pairs if first < end and start < last]


def tally_utterance(example: Example, prediction: Prediction, unknown_words: Set[str] | None = None) -> Tally:
    """An intent or slots that the example leaves unlabelled are not judged."""
    found: Tally = {}

    def add(key: Key, numerator: float) -> None:
        above, below = found.get(key, (0, 0))
        found[key] = (above + numerator, below + 1)

    right = True
    if (intent := example.get("intent")) is not None:
        right = intent == prediction.get("intent")
        add(("intent_accuracy",), right)
        for side, label in (("intent_recall", intent), ("intent_precision", prediction.get("intent"))):
            if label:
                add((side, label), right)
                add(("intent_f1", label), right)
        add(("confusion", intent, prediction.get("intent") or ""), 1)
    if example.get("slots") is not None:
        wanted, given = spans_of(example), spans_of(prediction)
        right = right and wanted == given
        # A hit counts once from each side, which makes F1's 2 · hits / (wanted + given).
        for side, spans, others in (("recall", wanted, given), ("precision", given, wanted)):
            for span in spans:
                for key in (("slot_f1",), ("f1", span.label), (side, span.label)):
                    add(key, span in others)
                if intent is not None:
                    add(("f1_in_intent", intent, span.label), span in others)
                if unknown_words is not None:
                    is_known = unknown_words.isdisjoint(words_in(example, span.start, span.end))
                    add(("known_f1" if is_known else "unknown_f1",), span in others)
        for error, span in slot_errors(wanted, given):
            add((error,), 1)
            add((error, span.label), 1)
    add(("exact_match",), right)
    return found


def slot_errors(wanted: Set[Span], given: Set[Span]) -> Iterator[tuple[str, Span]]:
    """One for each true span that was not found, and one for each false span that touches none of those.

    A span with another label is a wrong label, whatever its edges.
    """
    lost, extra = sorted(wanted - given), sorted(given - wanted)
    for span in lost:
        labels = {other.label for other in extra if _overlap(span, other)}
        yield ("wrong_edge" if span.label in labels else "wrong_label" if labels else "missed"), span
    yield from (("spurious", span) for span in extra if not any(_overlap(span, other) for other in lost))


def spans_of(label: Label | Prediction) -> set[Span]:
    return set(as_spans(label.get("slots") or ()))


def _overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end
