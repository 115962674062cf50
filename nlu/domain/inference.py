"""Utterances, as the predictor, the playground and a bundle see them."""

from collections.abc import Iterable, Mapping, Sequence

from annotation.core import Json
from annotation.core.tokens import tokenise
from annotation.kinds.inference import Renaming
from annotation.kinds.model_spec import ModelSpec
from nlu.domain import examples, params, records, renaming
from nlu.domain.spans import as_slots, as_spans, to_tags
from nlu.domain.types import Content, Prediction

KIND = "nlu"
MODELS: Mapping[str, ModelSpec] = params.MODELS
EXAMPLE: Json = {"text": "明日の札幌の天気"}
EXPLAINER = "nlu.ml.explaining"
RENAMING: Renaming | None = renaming
SURE_OF = "intent_accuracy"

SHADES = 5

model_input = examples.model_input


def content_of(record: Json) -> Content:
    return records.parse(record)[0].content


def chance(prediction: Prediction) -> float | None:
    return (
        prediction["intent_chances"][0] if prediction["intent"] and "intent_chances" in prediction else None
    )


def compose(turns: Sequence[str], training: Iterable[Content]) -> Content:
    return {"text": turns[-1]}


def show(content: Content, prediction: Prediction) -> Json:
    text = content["text"]
    tokens = [token[:2] for token in tokenise(text)]
    words = [text[start:end] for start, end in tokens]
    attention = [
        (word, [(weight, round(SHADES * weight / max(weights))) for weight in weights])
        for word, weights in zip(words, prediction.get("attention") or (), strict=False)
    ]
    return {
        "turns": [],  # an utterance stands alone
        "words": words,
        "tags": to_tags(tokens, as_spans(prediction["slots"])),
        "slots": [
            (each["label"], text[each["start"] : each["end"]], each.get("value"))
            for each in prediction["slots"]
        ],
        "chance": chance(prediction),
        "has_attention": "attention" in prediction,
        "attention": attention,
    }


def bad_case(content: Content, prediction: Prediction) -> Json:
    return {"text": content["text"]}


def pinned(content: Content, prediction: Prediction, is_labelled: bool) -> Json:
    label = {"intent": prediction["intent"], "slots": as_slots(as_spans(prediction["slots"]))}
    return {"text": content["text"], **(label if is_labelled else {})}
