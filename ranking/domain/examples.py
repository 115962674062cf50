"""A context as the models see it."""

from itertools import groupby
from typing import Any

from annotation.core.tokens import words
from ranking.domain.rows import Input, Utterance
from ranking.domain.types import (
    Candidate,
    Content,
    Example,
    Label,
)


def model_input(content: Content) -> Input:
    """Tokenise a context and its candidates. `turns` alternate and end with the user's."""
    turns: list[Utterance] = []
    for _, run in groupby(content["context"], key=lambda turn: turn["speaker"]):
        texts = [turn["text"] for turn in run]
        turns.append({"text": " ".join(texts), "words": [word for text in texts for word in words(text)]})
    candidates = [_without_source(each) | {"words": words(each["text"])} for each in content["candidates"]]
    return {"turns": turns, "candidates": candidates}


def example(content: Content, label: Label, keep_unlabelled: bool = False) -> Example:
    scored = label["candidates"]
    candidates = [
        _without_source(each) | scored.get(each["id"], {})
        for each in content["candidates"]
        if keep_unlabelled or each["id"] in scored
    ]
    return {"context": content["context"], "candidates": candidates}


def _without_source(candidate: Candidate) -> Any:
    """No model learns who wrote a reply, and no snapshot keeps metadata that may be masked later."""
    return {name: value for name, value in candidate.items() if name not in ("system", "meta", "late")}
