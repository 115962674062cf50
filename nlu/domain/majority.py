"""From several people's answers to one label, by majority."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from annotation.kinds.adaptive import FEWEST, Poll
from annotation.kinds.judgments import CONTESTED, Status, Verdict
from annotation.stats.reliability import Votes
from nlu.domain.spans import Span, as_slots, as_spans
from nlu.domain.types import Label, Tagged

Taggings = Mapping[str, Sequence[Span]]
"""Each person's spans on one utterance."""


def intents_of(judgments: Tagged) -> dict[str, str]:
    return {name: answer["intent"] for name, answer in judgments.answers.items() if "intent" in answer}


def taggings_of(judgments: Tagged) -> Taggings:
    return {
        name: as_spans(answer["slots"]) for name, answer in judgments.answers.items() if "slots" in answer
    }


def agreed_intent(intents: Votes) -> str | None:
    [(intent, votes)] = Counter(intents.values()).most_common(1)
    return intent if 2 * votes > len(intents) else None


def agreed_spans(taggings: Taggings) -> list[Span] | None:
    """The spans of a majority, or None if half or more tagged a character that none of those covers."""
    agreed, most_elsewhere = _count_spans(taggings)
    return None if 2 * most_elsewhere >= len(taggings) else list(agreed)


def is_tied(taggings: Taggings) -> bool:
    """Whether exactly half the people tagged a span, or a stretch, that a majority does not settle."""
    votes = Counter(span for spans in taggings.values() for span in spans)
    return len(taggings) in {2 * count for count in (*votes.values(), _count_spans(taggings)[1])}


def merge(
    judgments: Tagged,
    needed: int,
    pick_intent: Callable[[Votes], str | None] = agreed_intent,
    pick_spans: Callable[[Taggings], list[Span] | None] = agreed_spans,
    keep_agreed_part: bool = False,
) -> Verdict[Label]:
    if judgments.final:
        return _completed(judgments, needed, pick_intent, pick_spans)
    if len(judgments.answers) < needed:
        return Verdict(Status.WAITING, {})
    # Someone who left a part unlabelled has no say in it, and a part that most left stays unlabelled.
    intents, taggings = intents_of(judgments), taggings_of(judgments)
    label: Label = {}
    disputes = {}
    if 2 * len(intents) > len(judgments.answers):
        if (intent := pick_intent(intents)) is None:
            disputes["disputed_intent"] = 1
        else:
            label["intent"] = intent
    if 2 * len(taggings) > len(judgments.answers):
        if (spans := pick_spans(taggings)) is None:
            disputes["disputed_slots"] = 1
        else:
            label["slots"] = as_slots(spans)
    if disputes:
        return Verdict(Status.DISPUTED, label if keep_agreed_part else {}, disputes)
    return _labelled(label) if label else Verdict(Status.DISPUTED, {})


def _completed(
    judgments: Tagged,
    needed: int,
    pick_intent: Callable[[Votes], str | None],
    pick_spans: Callable[[Taggings], list[Span] | None],
) -> Verdict[Label]:
    """A final label stands meanwhile, whatever the votes on a part that it leaves open come to."""
    label: Label = {**(judgments.final or {})}
    disputes = {}
    if judgments.is_open and len(judgments.answers) >= needed:
        intents, taggings, fewest = intents_of(judgments), taggings_of(judgments), min(needed, FEWEST)
        if "intent" not in label and len(intents) >= fewest:
            if (intent := pick_intent(intents)) is None:
                disputes = {"disputed_intent": 1, CONTESTED: 1}
            else:
                label["intent"] = intent
        if "slots" not in label and len(taggings) >= fewest:
            if (spans := pick_spans(taggings)) is None:
                disputes = {"disputed_slots": 1, CONTESTED: 1}
            else:
                label["slots"] = as_slots(spans)
    return Verdict(Status.LABELLED, label, _labelled(label).tallies | disputes)


def polls(judgments: Tagged) -> list[Poll]:
    """The intent and the tagging, as far as anyone gave them."""
    found = []
    if intents := intents_of(judgments):
        found.append(Poll(intents, 2 * max(Counter(intents.values()).values()) - len(intents) - 1))
    if taggings := taggings_of(judgments):
        # Later people could outvote an agreed span, or make another stretch a tie.
        agreed, most_elsewhere = _count_spans(taggings)
        leads = [2 * count - len(taggings) - 1 for count in agreed.values()]
        choices = {name: frozenset(spans) for name, spans in taggings.items()}
        found.append(Poll(choices, min([*leads, len(taggings) - 2 * most_elsewhere - 1])))
    return found


def _count_spans(taggings: Taggings) -> tuple[dict[Span, int], int]:
    """The votes of each span that has a majority, and the most that any character outside those has."""
    votes = Counter(span for spans in taggings.values() for span in spans)
    agreed = {span: count for span, count in votes.items() if 2 * count > len(taggings)}
    covered = {offset for span in agreed for offset in range(span.start, span.end)}
    tagged = Counter(
        offset for span in votes.elements() for offset in range(span.start, span.end) if offset not in covered
    )
    return agreed, max(tagged.values(), default=0)


def _labelled(label: Label) -> Verdict[Label]:
    return Verdict(Status.LABELLED, label, {"spans": len(label.get("slots", ()))})
