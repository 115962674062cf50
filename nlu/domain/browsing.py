"""What an utterance is found by."""

from annotation.kinds.browsing import Facets, disagreement
from annotation.kinds.judgments import Verdict
from nlu.domain.majority import intents_of, taggings_of
from nlu.domain.rules import Rules
from nlu.domain.types import Label, Tagged


def facets(judgments: Tagged, verdict: Verdict[Label], rules: Rules) -> Facets:
    text = judgments.content["text"]
    terms = [(slot["label"], text[slot["start"] : slot["end"]]) for slot in verdict.label.get("slots", ())]
    if len(judgments.answers) < 2:
        return Facets(terms, None)
    taggings = map(frozenset, taggings_of(judgments).values())
    return Facets(terms, disagreement([intents_of(judgments).values(), taggings]))
