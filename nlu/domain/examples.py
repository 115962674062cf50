"""An utterance as the models see it."""

from random import Random

from annotation.core.search import searchable
from annotation.core.tokens import analyse
from nlu.domain.rows import Input
from nlu.domain.types import Content

SAMPLES = 300


def model_input(content: Content) -> Input:
    """Tokenise from the text alone: cutting at gold edges would give the answer away."""
    tokens = analyse(content["text"])
    return {
        "text": content["text"],
        "tokens": [[token.start, token.end] for token, _ in tokens],
        "words": [token.word for token, _ in tokens],
        "grammar": [list(grammar) for _, grammar in tokens],
    }


def sample_inputs(phrases: list[str]) -> list[Input]:
    """Some of a dictionary's phrases, and a few in hiragana, which the tokeniser cuts oddly."""
    drawn = Random(0).sample(phrases, min(SAMPLES, len(phrases)))
    return [model_input({"text": text}) for text in dict.fromkeys([*drawn, *map(searchable, drawn[::3])])]
