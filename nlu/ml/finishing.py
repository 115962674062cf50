"""What a model adds to its network's prediction: the slots' values, and whether it is unsure."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from statistics import median

from annotation.core import Json
from annotation.kinds.inference import UNSURE_BELOW
from annotation.ml.snapshot import SnapshotFiles
from nlu.domain.dictionary import Dictionary, Match, key_of
from nlu.domain.rows import Row
from nlu.domain.types import Prediction, Slot
from nlu.ml.features import is_latin
from nlu.ml.listing import learn_dictionary

STRANGEST_SHARE, LIMITS = 0.01, (0.1, 0.3)
"""A text is strange if it is less familiar than all but that share of train, a limit kept between these."""


def learn_finishing(snapshot: SnapshotFiles) -> Json:
    """Its part of a model's config."""
    pieces = [_pieces(text) for text in {key_of(row["text"]) for row in snapshot.train}]
    counts = Counter(piece for own in pieces for piece in set(own))
    familiarities = sorted(sum(counts[piece] > 1 for piece in own) / len(own) for own in pieces)
    config: Json = {
        "unsure_below": UNSURE_BELOW,
        "familiar": sorted(counts),
        "strange_up_to": median([*LIMITS, familiarities[int(STRANGEST_SHARE * len(familiarities))]]),
    }
    if frozen := learn_dictionary(snapshot):
        trained = {slot["label"] for row in snapshot.train for slot in row.get("slots") or ()}
        config["dictionary"] = {name: part for name, part in frozen.items() if name != "samples"}
        config["untrained_slots"] = {
            slot: snapshot.labels["slots"][slot] for slot in frozen["listed"] if slot not in trained
        }
    return config


def _pieces(key: str) -> list[str]:
    """Pairs of characters. A Latin letter says less, so there they are runs of four."""
    key = unicodedata.normalize("NFC", key)  # or any voiced kana would be a familiar pair by itself
    size, text = 4 if is_latin(key) and len(key) > 1 else 2, f" {key} "
    return [text[at : at + size] for at in range(len(text) - size + 1)]


class Finisher:
    """A model that was stored without these parts of the config predicts as it did."""

    def __init__(self, config: Json) -> None:
        self.config = config

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.config.get("dictionary"))

    @cached_property
    def _familiar(self) -> set[str]:
        return set(self.config["familiar"])

    def finish(self, row: Row, prediction: Prediction) -> Prediction:
        text = row["text"]
        matches = self.dictionary.find(text, row["tokens"])
        prediction["slots"] = self._with_untrained(prediction, matches)
        for slot in prediction["slots"]:
            if value := self.dictionary.value(slot["label"], text[slot["start"] : slot["end"]]):
                slot["value"] = value
        if "unsure_below" in self.config and prediction["intent"] is not None:
            self._doubt_the_strange(prediction, text, matches)
            prediction["unsure"] = prediction["intent_chances"][0] < self.config["unsure_below"]
        return prediction

    def _with_untrained(self, prediction: Prediction, matches: Sequence[Match]) -> list[Slot]:
        """A slot of which train had no span is tagged by the dictionary alone."""
        slots, untrained = list(prediction["slots"]), self.config.get("untrained_slots", {})
        allowed = {name for name, ties in untrained.items() if not ties or prediction["intent"] in ties}
        for match in matches if allowed else ():
            names = [name for name in self.dictionary.slots_of(match) if name in allowed]
            if names and not any(each["start"] < match.end and match.start < each["end"] for each in slots):
                slots.append({"start": match.start, "end": match.end, "label": names[0]})
        return sorted(slots, key=lambda slot: slot["start"])

    def _familiarity(self, text: str) -> float:
        pieces = _pieces(key_of(text))
        return sum(piece in self._familiar for piece in pieces) / len(pieces)

    def _doubt_the_strange(self, prediction: Prediction, text: str, matches: Sequence[Match]) -> None:
        """The chance was fitted on texts like train's, and says nothing about one that is unlike them all."""
        rest = text  # a listed name is not strange, though train may have nothing like it
        for match in reversed(matches):
            rest = rest[: match.start] + rest[match.end :]
        familiarity = max(self._familiarity(text), self._familiarity(rest)) if key_of(rest) else 1.0
        if familiarity <= self.config["strange_up_to"]:
            best = prediction["intent_chances"][0]
            scale = min(1.0, max(familiarity, 0.01) / best)
            prediction["confidence"] *= scale
            prediction["intent_chances"] = [chance * scale for chance in prediction["intent_chances"]]
