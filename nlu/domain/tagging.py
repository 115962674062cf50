"""What makes a tagger's answer valid under a project's labels."""

from collections.abc import Mapping
from typing import Any, cast

from annotation.core.problems import Problem, located
from nlu.domain.types import Label, LabelSet


def check_answer(answer: Label, label_set: LabelSet, may_be_partial: bool = False) -> Label:
    intents, slots = label_set["intents"], label_set["slots"]
    if not intents and not slots:
        raise Problem("This project has no intents or slots yet. A researcher must define them first.")
    intent = answer.get("intent")
    with located(field="intent"):
        if intents and intent is None and not may_be_partial:
            raise Problem("Choose an intent.")
        if intent is not None and intent not in intents:
            raise Problem("“{name}” is not an intent of this project.", name=intent)
    if slots and "slots" not in answer and not may_be_partial:
        raise Problem("This field is required. An empty list says that there are no slots.").at(field="slots")
    for index, slot in enumerate(answer.get("slots", ())):
        with located(field=f"slots[{index}].label"):
            if slot["label"] not in slots:
                raise Problem("“{name}” is not a slot of this project.", name=slot["label"])
            if intent is not None and slots[slot["label"]] and intent not in slots[slot["label"]]:
                raise Problem(
                    "The intent “{intent}” does not allow the slot “{slot}”.",
                    intent=intent,
                    slot=slot["label"],
                )
    return answer


def renamed(label: Any, intents: Mapping[str, str], slots: Mapping[str, str]) -> Any:
    """Anything that has `intent` or `slots`, under the new names."""
    changed = dict(label)
    if label.get("intent") in intents:
        changed["intent"] = intents[label["intent"]]
    if slots and label.get("slots"):
        changed["slots"] = [
            slot | {"label": slots.get(slot["label"], slot["label"])} for slot in label["slots"]
        ]
    return changed


def missing_parts(label: Label, label_set: LabelSet) -> set[str]:
    """Of those that the project has labels for."""
    names = {"intent": label_set["intents"], "slots": label_set["slots"]}
    return {part for part in names if names[part] and part not in label}


def check_rest(answer: Label, given: Label, label_set: LabelSet) -> Label:
    """An answer for what `given` leaves open. It may repeat the given part, but that is no vote."""
    for part in answer.keys() & given.keys():
        if answer.get(part) != given.get(part):
            raise Problem("This part is settled already. Send only the other.").at(field=part)
    intent = given.get("intent")
    if intent:  # it may have been retired since
        label_set = label_set | {"intents": [intent]}
    if "slots" in given:  # whatever intent is chosen, they stay
        label_set = label_set | {"slots": {slot["label"]: [] for slot in given["slots"]}}
    check_answer(given | answer, label_set)
    return cast(Label, {part: value for part, value in answer.items() if part not in given})
