"""A raw log of five kinds of request, in which to discover intents, and the names that it mentions."""

from random import Random

from annotation.core import Json
from nlu.demo.assistant import DATA, write

GUIDELINE = """\
まだ意図が決まっていないログです。文章はすべて言語モデルが書いた合成データです。

---

This log has no intents yet. All texts are synthetic, written by a language model.
"""

_INTENTS = {
    "CheckWeather": "weather",
    "SearchNearby": "nearby",
    "PlayMusic": "music",
    "CallPhone": "call",
    "AddShoppingItem": "shopping",
}
_SLOTS = ("place", "facility", "genre", "contact", "item")
_NOT_IN_THE_LOG = [
    ("place", "函館", "HAKODATE"),
    ("genre", "ハードロック", "ロック"),
    ("contact", "おばあちゃん", "祖母"),
]


def labelled() -> list[Json]:
    """Each line, with the label that a careful person would give it."""
    rng = Random(1)
    lines = [
        {"text": text, "intent": name, "slots": [slot for slot in slots if slot["label"] in _SLOTS]}
        for intent, name in _INTENTS.items()
        for text, slots in write(rng, intent).items()
    ]
    rng.shuffle(lines)
    return lines


def records() -> list[Json]:
    return [
        {"id": f"l{number}", "meta": {"synthetic": True}, "text": line["text"]}
        for number, line in enumerate(labelled(), 1)
    ]


def names() -> list[tuple[str, str, str]]:
    """A dictionary's slots, phrases and values."""
    known = [(slot, phrase, "") for slot in _SLOTS for phrase in DATA["slots"][slot]["fillers"]]
    return _NOT_IN_THE_LOG + known
