"""From several people's answers to one label, by majority."""

from collections import Counter
from collections.abc import Sequence

from annotation.domain import Json
from annotation.domain.judgments import Judgments, Status, Verdict
from nlu.domain.spans import Span, as_slots, as_spans


def merge(judgments: Judgments, overlap: int) -> Verdict:
    if judgments.final:
        return _labelled(judgments.final)
    answers = list(judgments.answers.values())
    if len(answers) < overlap:
        return Verdict(Status.WAITING)
    # Someone who left a part unlabelled has no say in it, and a part that most left stays unlabelled.
    intents = [answer["intent"] for answer in answers if "intent" in answer]
    taggings = [as_spans(answer["slots"]) for answer in answers if "slots" in answer]
    label: Json = {}
    if 2 * len(intents) > len(answers):
        label["intent"] = agreed_intent(intents)
    if 2 * len(taggings) > len(answers):
        spans = agreed_spans(taggings)
        label["slots"] = None if spans is None else as_slots(spans)
    if disputes := {f"disputed_{part}": 1 for part, agreed in label.items() if agreed is None}:
        return Verdict(Status.DISPUTED, tallies=disputes)
    return _labelled(label) if label else Verdict(Status.DISPUTED)


def agreed_intent(intents: Sequence[str]) -> str | None:
    [(intent, votes)] = Counter(intents).most_common(1)
    return intent if 2 * votes > len(intents) else None


def agreed_spans(taggings: Sequence[Sequence[Span]]) -> list[Span] | None:
    """The spans of a majority, or None if most people tagged a character that none of those covers."""
    votes = Counter(span for spans in taggings for span in spans)
    agreed = [span for span, count in votes.items() if 2 * count > len(taggings)]
    covered = {offset for span in agreed for offset in range(span.start, span.end)}
    tagged = Counter(offset for span in votes.elements() for offset in range(span.start, span.end))
    if any(2 * count > len(taggings) and offset not in covered for offset, count in tagged.items()):
        return None
    return agreed


def _labelled(label: Json) -> Verdict:
    return Verdict(Status.LABELLED, label, {"spans": len(label.get("slots", ()))})
