"""The demo assistant project: synthetic utterances from data.toml, with simulated annotations."""

import re
import tomllib
from importlib.resources import files
from itertools import cycle
from random import Random
from typing import Any

from annotation.core import Json
from nlu.domain.types import Label, Slot

GUIDELINE = """\
スマホのアシスタントへの発話です。**意図**を一つ選び、実行に必要な語句に**スロット**を付けてください。

- 助詞やかぎかっこは含めません。「上野から」なら「上野」だけが departure です。
- ひとまとまりの語句は分けません。「来週の月曜」「午後3時」「田舎の祖父」はそれぞれ一つです。
- 日付と時刻は分けます。「明日の7時」は「明日」が date、「7時」が time です。
- 経路の地名は departure か destination、それ以外の地名は place です。
- 時刻に鳴らすなら SetAlarm、長さを計るなら SetTimer です。
- スロットのない発話もあります。あいさつや雑談は SmallTalk です。

文章はすべて言語モデルが書いた合成データです。sim-1〜sim-3 の回答はシミュレーションです。

---

These are requests to a phone assistant. Pick one **intent**, and tag the words needed to act as **slots**.

- Leave out particles and quotation marks: in 上野から, only 上野 is the departure.
- Keep a phrase whole: 来週の月曜, 午後3時 and 田舎の祖父 are one span each.
- Tag a date and a time apart: in 明日の7時, 明日 is the date and 7時 the time.
- The ends of a journey are departure and destination. Any other location is a place.
- Ringing at a time of day is SetAlarm. Counting down a length of time is SetTimer.
- Some utterances have no slot. Greetings and chat are SmallTalk.

All texts are synthetic, written by a language model. The answers of sim-1 to sim-3 are simulated.
"""

DATA = tomllib.loads(files("nlu.demo").joinpath("data.toml").read_text(encoding="utf-8"))
_ANNOTATORS = ("sim-1", "sim-2", "sim-3")
_PER_INTENT = 39

INTENTS: dict[str, str] = {name: intent["description"] for name, intent in DATA["intents"].items()}
"""Each intent's description."""

SLOTS: dict[str, tuple[str, list[str]]] = {
    name: (
        slot["description"],
        [intent for intent in INTENTS if f"{{{name}}}" in "".join(DATA["intents"][intent]["templates"])],
    )
    for name, slot in DATA["slots"].items()
}
"""Each slot's description, and the intents that it is tied to."""


def records() -> list[dict[str, Any]]:
    """Native records, the same on every call: 75% fully annotated, 5% partly and 20% not at all."""
    rng = Random(0)
    utterances = [(text, intent, slots) for intent in INTENTS for text, slots in write(rng, intent).items()]
    rng.shuffle(utterances)
    result = []
    for number, ((text, intent, slots), voters) in enumerate(
        zip(utterances, cycle([3] * 15 + [2] + [0] * 4))
    ):
        name = f"u{number + 1}"
        record: Json = {"id": name, "group": name, "meta": {"synthetic": True}, "text": text}
        if voters == 3 and number % 50 == 10:
            answers = _dispute(text, intent, slots)
        else:
            answers = [_annotate(rng, text, intent, slots) for _ in range(voters)]
        if answers:
            record["annotations"] = [
                {"annotator": annotator, **answer}
                for annotator, answer in zip(_ANNOTATORS, answers, strict=False)
            ]
        result.append(record)
    return result


def write(rng: Random, intent: str) -> dict[str, list[Slot]]:
    """Distinct texts with their spans, taking the templates in turn."""
    written: dict[str, list[Slot]] = {}
    for template in DATA["intents"][intent]["templates"] * 10:
        text, *rest = re.split("[{}]", template)
        slots: list[Slot] = []
        for label, tail in zip(rest[::2], rest[1::2], strict=True):
            filler = rng.choice([word for word in DATA["slots"][label]["fillers"] if word not in text])
            slots.append({"start": len(text), "end": len(text) + len(filler), "label": label})
            text += filler + tail
        written[text] = slots
        if len(written) == _PER_INTENT:
            break
    return written


def _annotate(rng: Random, text: str, intent: str, slots: list[Slot]) -> Label:
    """The right answer, but for an occasional confused intent, missed span or wrong edge."""
    slip = rng.random()
    if slip < 0.03:
        intent = rng.choice(DATA["intents"][intent]["mistaken_for"])
    elif slip < 0.06:
        slots = slots[1:]
    elif slip < 0.1 and slots:
        slots = _move_last_edge(text, slots, 1)
    return _answer(intent, slots)


def _dispute(text: str, intent: str, slots: list[Slot]) -> list[Label]:
    """Three answers with no majority: three edges for a long last span, or else three intents."""
    if slots and slots[-1]["start"] + 2 < slots[-1]["end"] < len(text):
        return [_answer(intent, _move_last_edge(text, slots, step)) for step in (0, 1, -1)]
    return [_answer(choice, slots) for choice in (intent, *DATA["intents"][intent]["mistaken_for"])]


def _move_last_edge(text: str, slots: list[Slot], step: int) -> list[Slot]:
    *others, last = slots
    return [*others, {**last, "end": min(last["end"] + step, len(text))}]


def _answer(intent: str, slots: list[Slot]) -> Label:
    """Keep only the slots that the intent allows, as the labelling screen does."""
    return {"intent": intent, "slots": [slot.copy() for slot in slots if intent in SLOTS[slot["label"]][1]]}
