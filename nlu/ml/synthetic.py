"""A toy task for checks and tests: a verb gives the intent, and a particle the slot of the city before it."""

from itertools import accumulate
from random import Random

from annotation.core import Json
from nlu.domain.rows import Input, Row
from nlu.domain.types import Slot

LABELS: Json = {"intents": ["go", "forecast"], "slots": {"from": ["go"], "to": ["go"], "in": ["forecast"]}}
CITIES = [f"city{number}" for number in range(12)]
FILLERS = [f"word{number}" for number in range(30)]
WORDS = [*LABELS["intents"], *LABELS["slots"], *CITIES, *FILLERS]


def make_row(random: Random, name: str) -> Row:
    intent = random.choice(LABELS["intents"])
    words = random.choices(FILLERS, k=random.randint(0, 4))
    places = {}
    for slot, ties in LABELS["slots"].items():
        if intent in ties and random.random() < 0.8:
            city = random.choices(CITIES, k=random.randint(1, 2))
            places[slot] = (len(words), len(words) + len(city) - 1)
            words += [*city, slot]
    words.append(intent)
    tokens = [[end - len(word), end] for word, end in zip(words, accumulate(map(len, words)), strict=True)]
    slots: list[Slot] = [
        {"start": tokens[first][0], "end": tokens[last][1], "label": slot}
        for slot, (first, last) in places.items()
    ]
    grammar = [["noun", word, word] for word in words]
    content: Input = {"text": "".join(words), "tokens": tokens, "words": words, "grammar": grammar}
    return {"id": name, "group": name, **content, "intent": intent, "slots": slots}
