"""A stored model's intents and slots, under the names that they have now."""

from annotation.core import Json
from annotation.kinds.records import Rename
from nlu.domain.tagging import renamed
from nlu.domain.types import Prediction


def new_names(config: Json, current_names: Rename) -> Json:
    names = [*config["slots"], *config.get("untrained_slots", ())]
    slots = current_names({"slots": [{"label": name} for name in names]})["slots"]
    return {
        "intents": {name: current_names({"intent": name})["intent"] for name in config["intents"]},
        "slots": {name: slot["label"] for name, slot in zip(names, slots, strict=True)},
    }


def with_names(prediction: Prediction, names: Json) -> Prediction:
    return renamed(prediction, names["intents"], names["slots"])
