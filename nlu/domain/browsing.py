"""An utterance in the list of items."""

import json
from collections import Counter
from typing import NamedTuple

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.tokens import tokenise
from annotation.kinds.browsing import Facets, disagreement
from annotation.kinds.judgments import Verdict
from nlu.domain.majority import intents_of, taggings_of
from nlu.domain.rules import Rules
from nlu.domain.spans import as_spans
from nlu.domain.types import Label, Layout, Tagged


class Row(NamedTuple):
    pieces: list[tuple[str, str | None]]
    """The text, cut at the edges of its spans, with each piece's slot."""
    label: Label
    votes: list[tuple[str, int]]
    """For each intent other than that of the label."""
    editor: str
    """What `rows.js` needs, as JSON."""


def facets(judgments: Tagged, verdict: Verdict[Label], rules: Rules) -> Facets:
    text = judgments.content["text"]
    terms = [(slot["label"], text[slot["start"] : slot["end"]]) for slot in verdict.label.get("slots", ())]
    if len(judgments.answers) < 2:
        return Facets(terms, None)
    taggings = map(frozenset, taggings_of(judgments).values())
    return Facets(terms, disagreement([intents_of(judgments).values(), taggings]))


def row(record: Json, judgments: Tagged, verdict: Verdict[Label], rules: Rules) -> Row:
    text, label = judgments.content["text"], verdict.label
    votes = Counter(intents_of(judgments).values())
    editor = {"text": text, "tokens": [token[:2] for token in tokenise(text)], "label": label}
    return Row(
        pieces_of(text, label),
        label,
        [(intent, count) for intent, count in votes.most_common() if intent != label.get("intent")],
        json.dumps(editor, ensure_ascii=False),
    )


def pieces_of(text: str, label: Label) -> list[tuple[str, str | None]]:
    pieces: list[tuple[str, str | None]] = []
    done = 0
    for start, end, slot in sorted(as_spans(label.get("slots", ()))):
        pieces += [(text[done:start], None), (text[start:end], slot)]
        done = end
    return [piece for piece in (*pieces, (text[done:], None)) if piece[0]]


def lay_out_correction(record: Json, judgments: Tagged, verdict: Verdict[Label], sent: Json) -> Layout:
    if sent.keys() - {"intent", "slots"} or all(part is None for part in sent.values()):
        raise Problem("A correction has “intent”, “slots” or both, and nothing else.")
    return {"edits": verdict.label}
