"""A stored model's intents and slots, under the names that they have now."""

from typing import TypedDict

from annotation.core import Json
from annotation.kinds.records import Rename
from nlu.domain.tagging import renamed
from nlu.domain.types import Prediction


class NewNames(TypedDict):
    """By the names that the model has learnt."""

    intents: dict[str, str]
    slots: dict[str, str]


def new_names(config: Json, current_names: Rename) -> NewNames:
    names = [*config["slots"], *config.get("untrained_slots", ())]
    slots = current_names({"slots": [{"label": name} for name in names]})["slots"]
    return {
        "intents": {name: current_names({"intent": name})["intent"] for name in config["intents"]},
        "slots": {name: slot["label"] for name, slot in zip(names, slots, strict=True)},
    }


def with_names(prediction: Prediction, names: NewNames) -> Prediction:
    return renamed(prediction, names["intents"], names["slots"])
