"""An utterance as the models see it."""

from annotation.core.tokens import analyse
from nlu.domain.rows import Input
from nlu.domain.types import Content


def model_input(content: Content) -> Input:
    """Tokenise from the text alone: cutting at gold edges would give the answer away."""
    tokens = analyse(content["text"])
    return {
        "text": content["text"],
        "tokens": [[token.start, token.end] for token, _ in tokens],
        "words": [token.word for token, _ in tokens],
        "grammar": [list(grammar) for _, grammar in tokens],
    }
