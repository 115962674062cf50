"""The spans that best explain what several people tagged, given how each of them errs.

A semi-Markov relative of Dawid and Skene's model. An utterance's truth is a sequence of spans that do not
overlap, out of those that anyone proposed. Each person has their own odds of finding, overlooking,
mislabelling and miscutting a true span, and their own rate of inventing one. Starting from the majority, the
odds and the best sequences are worked out from each other in turn.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

from nlu.domain.majority import Taggings
from nlu.domain.spans import Span

FOUND, OVERLOOKED, MISLABELLED, MISCUT, MISLABELLED_AND_MISCUT = REPLIES = range(5)
"""What a person may have done where a span is supposed to be."""

ROUNDS = 5
WRONG_CUTS = 10
"""About how many ways there are to get a span's edges wrong."""
TRUST_AFTER = 20
"""Until a person has met this many spans, they count as more like everyone than like themselves."""
# What a project with next to no answers goes by: as if it had begun with ten spans in 200 characters.
_FIRST_REPLIES, _FIRST_INVENTED, _FIRST_LENGTH = (7, 1.5, 0.5, 0.5, 0.5), 1, 200


class _Proposal(NamedTuple):
    span: Span
    replies: tuple[int, ...]


class SpanModel:
    def __init__(self, utterances: Iterable[tuple[str, Taggings]]) -> None:
        self._length = _FIRST_LENGTH
        self._read: Counter[str] = Counter()  # characters
        self._tagged: Counter[str] = Counter()
        proposed = []
        for text, taggings in utterances:
            if len(taggings) > 1:  # one person alone shows nothing of how they err
                proposed.append((tuple(taggings), _proposals(taggings)))
                self._length += len(text)
                for name, spans in taggings.items():
                    self._read[name] += len(text)
                    self._tagged[name] += len(spans)
        self._labels = max(2, len({each.span.label for _, proposals in proposed for each in proposals}))
        self._learn(
            (people, [each for each in proposals if 2 * each.replies.count(FOUND) > len(people)])
            for people, proposals in proposed
        )
        for _ in range(ROUNDS):
            self._learn((people, self._best_sequence(people, proposals)) for people, proposals in proposed)

    def spans(self, taggings: Taggings) -> list[Span]:
        return [each.span for each in self._best_sequence(tuple(taggings), _proposals(taggings))]

    def _learn(self, truths: Iterable[tuple[Sequence[str], Sequence[_Proposal]]]) -> None:
        counts = {name: [0] * len(REPLIES) for name in self._read}
        true_spans = sum(_FIRST_REPLIES)
        for people, proposals in truths:
            true_spans += len(proposals)
            for each in proposals:
                for name, reply in zip(people, each.replies, strict=True):
                    counts[name][reply] += 1
        invented = {
            name: max(0, self._tagged[name] - sum(own) + own[OVERLOOKED]) for name, own in counts.items()
        }
        everyone = [sum(column) for column in zip(_FIRST_REPLIES, *counts.values(), strict=True)]
        usual_rate = (sum(invented.values()) + _FIRST_INVENTED) / (self._read.total() + _FIRST_LENGTH)
        prior_length = TRUST_AFTER * self._length / true_spans
        ways = (1, 1, self._labels - 1, WRONG_CUTS, WRONG_CUTS * (self._labels - 1))

        def evidence(own: Sequence[int], inventions: int, read: int) -> list[float]:
            """For each reply: the log of how much likelier it is if the span is true than if it is not."""
            rate = (inventions + prior_length * usual_rate) / (read + prior_length) / self._labels
            chances = [
                (count + TRUST_AFTER * usual / sum(everyone)) / (sum(own) + TRUST_AFTER)
                for count, usual in zip(own, everyone, strict=True)
            ]
            return [log(chances[at] / ways[at] / (1 if at == OVERLOOKED else rate)) for at in REPLIES]

        self._prior = log(true_spans / self._length / self._labels)
        self._evidence = {
            name: evidence(own, invented[name], self._read[name]) for name, own in counts.items()
        }
        self._of_stranger = evidence([0] * len(REPLIES), 0, 0)

    def _best_sequence(self, people: Sequence[str], proposals: Sequence[_Proposal]) -> tuple[_Proposal, ...]:
        """Viterbi over the proposals, which come in the order of their ends."""
        evidence = [self._evidence.get(name, self._of_stranger) for name in people]
        paths: list[tuple[int, float, tuple[_Proposal, ...]]] = [(0, 0, ())]  # end, log odds, spans
        for each in proposals:
            odds = self._prior + sum(own[reply] for own, reply in zip(evidence, each.replies, strict=True))
            if all(reply == FOUND for reply in each.replies):
                odds = 1  # it has no rival, and what everyone tagged always stands
            _, before, spans = next(path for path in reversed(paths) if path[0] <= each.span.start)
            if before + odds > paths[-1][1]:
                paths.append((each.span.end, before + odds, (*spans, each)))
        return paths[-1][2]


def _proposals(taggings: Taggings) -> list[_Proposal]:
    spans = sorted({span for own in taggings.values() for span in own}, key=lambda span: (span.end, span))
    return [_Proposal(span, tuple(_reply(span, own) for own in taggings.values())) for span in spans]


def _reply(span: Span, own: Sequence[Span]) -> int:
    if span in own:
        return FOUND
    near = [other for other in own if other.start < span.end and span.start < other.end]
    if not near:
        return OVERLOOKED
    if near[0][:2] == span[:2]:
        return MISLABELLED
    return MISCUT if any(other.label == span.label for other in near) else MISLABELLED_AND_MISCUT
