"""Where utterances' labels contradict each other."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from annotation.core.search import searchable
from annotation.core.tokens import Token, tokenise
from annotation.kinds.consistency import Labelled, Place, Uses
from nlu.domain import assistance
from nlu.domain.spans import as_spans
from nlu.domain.types import Content, Label

HAS_SPANS = True
LONGEST_PHRASE = 100


def parts(content: Content, label: Label) -> dict[str, Hashable]:
    said: dict[str, Hashable] = {"intent": label["intent"]} if "intent" in label else {}
    return said | {"slots": tuple(sorted(as_spans(label["slots"])))} if "slots" in label else said


def describe(content: Content, label: Label, differing: Sequence[str]) -> list[str]:
    """All of it, since all of it is adopted."""
    return assistance.describe(content, dict(label))


def adopt(model: Labelled, content: Content, final: Label | None) -> Label:
    return model.label


def phrases(labelled: Sequence[Labelled]) -> dict[str, Uses]:
    """An item whose slots are not labelled says nothing about any phrase."""
    fold = cache(searchable)
    tagged = [
        (pk, content["text"], as_spans(label["slots"])) for pk, content, label in labelled if "slots" in label
    ]
    uses: dict[str, Uses] = defaultdict(lambda: defaultdict(list))
    for pk, text, spans in tagged:
        for start, end, slot in spans:
            if end - start <= LONGEST_PHRASE and (phrase := fold(text[start:end])):
                uses[phrase][slot].append(Place(pk, start, end))
    beginnings = {phrase[:length] for phrase in uses for length in range(1, len(phrase) + 1)}

    def bare(text: str, words: Sequence[Token]) -> Iterator[tuple[str, int, int]]:
        """Whole words only, so that 京都 is not found in 東京都."""
        for first, word in enumerate(words):
            for last in range(first, len(words)):
                if (phrase := fold(text[word.start : words[last].end])) not in beginnings:
                    break
                if phrase in uses:
                    yield phrase, word.start, words[last].end

    for pk, text, spans in tagged if uses else ():
        for phrase, start, end in bare(text, tokenise(text)):
            if not any(span.start < end and start < span.end for span in spans):
                uses[phrase][None].append(Place(pk, start, end))
    return uses
