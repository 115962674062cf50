"""Contexts, as the predictor, the playground and a bundle see them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.kinds.inference import Renaming
from annotation.kinds.model_spec import ModelSpec
from ranking.candidates.shortlist import shortlist
from ranking.domain import examples, params, records
from ranking.domain.records import SYSTEM, USER
from ranking.domain.types import (
    Content,
    Prediction,
)

KIND = "ranking"
MODELS: Mapping[str, ModelSpec] = params.MODELS
EXAMPLE: Json = {
    "context": [{"speaker": USER, "text": "昨日は温泉に行ったよ"}],
    "candidates": [{"text": "どこの温泉ですか？"}, {"text": "野球は見ません"}],
}
EXPLAINER = ""
RENAMING: Renaming | None = None
SURE_OF = "map@1"

BEST_SHOWN = 10

model_input = examples.model_input


def content_of(record: Json) -> Content:
    content = records.parse(record)[0].content
    if not content["context"]:
        raise Problem("There is no context to judge the candidates by.").at(field="context")
    return content


def chance(prediction: Prediction) -> float | None:
    return prediction.get("confidence")


def compose(turns: Sequence[str], training: Iterable[Content]) -> Content:
    replies = shortlist(turns, training)
    if not replies:
        raise Problem("Every candidate reply of the training items has already been used in this chat.")
    speakers = ([USER, SYSTEM] * len(turns))[: len(turns)][::-1]
    return {
        "context": [{"speaker": who, "text": text} for who, text in zip(speakers, turns, strict=True)],
        "candidates": [{"id": f"r{number}", "text": text} for number, text in enumerate(replies)],
    }


def show(content: Content, prediction: Prediction) -> Json:
    best = _best(content, prediction)
    chat = [*content["context"], {"speaker": SYSTEM, "text": best[0]["text"]}]
    return {
        "turns": [turn["text"] for turn in chat],
        "chat": chat,
        "best": best,
        "chance": chance(prediction),
        "scored": len(content["candidates"]),
    }


def bad_case(content: Content, prediction: Prediction) -> Json:
    """The reply that was given, and the runners-up, among which there may be a better one."""
    first, *others = _best(content, prediction)
    return {"context": content["context"], "candidates": [{**first, "used": True}, *others]}


def pinned(content: Content, prediction: Prediction, is_labelled: bool) -> Json:
    """The reply that was given must stay ahead of the runners-up."""
    candidates = [
        {"text": each["text"], **({"correct": place == 0} if is_labelled else {})}
        for place, each in enumerate(_best(content, prediction))
    ]
    return {"context": content["context"], "candidates": candidates}


class _Scored(TypedDict):
    text: str
    system_score: float


def _best(content: Content, prediction: Prediction) -> list[_Scored]:
    scored: list[_Scored] = [
        {"text": each["text"], "system_score": prediction["scores"][each["id"]]}
        for each in content["candidates"]
    ]
    return sorted(scored, key=lambda each: -each["system_score"])[:BEST_SHOWN]
