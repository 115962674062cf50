"""A context as the models see it."""

from itertools import groupby
from typing import Any

from annotation.core.tokens import words_and_lemmas
from ranking.domain.rows import Input, Utterance
from ranking.domain.types import (
    Candidate,
    Content,
    Example,
    Label,
)


def model_input(content: Content) -> Input:
    """Tokenise a context and its candidates. `turns` alternate and end with the user's."""
    runs = groupby(content["context"], key=lambda turn: turn["speaker"])
    return {
        "turns": [_utterance([turn["text"] for turn in run]) for _, run in runs],
        "candidates": [_without_source(each) | _utterance([each["text"]]) for each in content["candidates"]],
    }


def _utterance(texts: list[str]) -> Utterance:
    utterance: Utterance = {"text": " ".join(texts), "words": []}
    for words, lemmas in map(words_and_lemmas, texts):
        utterance["words"] += words
        if lemmas:
            utterance.setdefault("lemmas", {}).update(lemmas)
    return utterance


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
