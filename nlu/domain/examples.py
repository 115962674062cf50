"""An utterance as the models see it."""

from annotation.domain import Json
from annotation.domain.tokens import tokenise


def model_input(content: Json) -> Json:
    """Tokenise from the text alone: cutting at gold edges would give the answer away."""
    tokens = tokenise(content["text"])
    return {
        "text": content["text"],
        "tokens": [[token.start, token.end] for token in tokens],
        "words": [token.word for token in tokens],
    }
