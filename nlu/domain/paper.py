"""Nagai et al.'s Tables 2 to 4: a random against a word2vec embedding, and the unknown words of each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypedDict

from annotation.core.splits import TEST, TRAIN
from annotation.files.general_vectors import NO_ROW
from annotation.kinds.analysis import Key
from annotation.kinds.outcomes import Outcomes, Spread, spread
from nlu.domain.metrics import score_predictions, words_in
from nlu.domain.types import Example, Label, Prediction, Slot

BEFORE, AFTER = "random", "word2vec"

Naming = Callable[[Example, str], str]
"""The row of Table 4 for a slot of a test utterance."""


class IntentRow(TypedDict):
    intent: str
    count: int
    share: float
    example: str


class Method(TypedDict):
    seeds: int
    intent_accuracy: Spread
    slot_f1: Spread
    exact_match: Spread


class SlotRow(TypedDict):
    name: str
    support: int
    unknown: dict[str, int]
    f1: dict[str, Spread]
    change: float | None
    key: Key
    """The figure whose examples stand behind the row."""


class Report(TypedDict):
    """Its dicts, and those of its rows, are by arm."""

    intents: list[IntentRow]
    utterances: int
    methods: dict[str, Method]
    unknown_rate: dict[str, float | None]
    unknown_rate_in_slots: dict[str, float | None]
    slots: list[SlotRow]
    slots_by_intent: list[SlotRow]
    all_slots: list[SlotRow]


def report(outcomes: Outcomes) -> Report:
    test = outcomes.examples[TEST]
    trained = {word for row in outcomes.examples[TRAIN] for word in row["words"]}
    known = {BEFORE: trained, AFTER: trained | outcomes.vector_words | _general_words(outcomes)}
    everywhere = [word for row in test for word in row["words"]]
    in_slots = [word for row in test for slot in row.get("slots", ()) for word in _words_in(row, slot)]
    return {
        "intents": intent_distribution(row for rows in outcomes.examples.values() for row in rows),
        "utterances": len(test),
        "methods": {arm: _overall(test, seeds) for arm, seeds in outcomes.predictions.items()},
        "unknown_rate": {arm: _unknown_rate(everywhere, words) for arm, words in known.items()},
        "unknown_rate_in_slots": {arm: _unknown_rate(in_slots, words) for arm, words in known.items()},
        "slots": _slot_table(outcomes, known, lambda row, slot: slot),
        "slots_by_intent": _slot_table(
            outcomes, known, lambda row, slot: "-".join(filter(None, [row.get("intent"), slot]))
        ),
        "all_slots": _slot_table(outcomes, known, None),
    }


def intent_distribution(rows: Iterable[Example]) -> list[IntentRow]:
    """Most frequent first. The example is the intent's utterance of middle length."""
    texts = defaultdict(list)
    for row in rows:
        if "intent" in row:
            texts[row["intent"]].append(row["text"])
    total = sum(map(len, texts.values()))
    return [
        {
            "intent": intent,
            "count": len(own),
            "share": len(own) / total,
            "example": sorted(own, key=len)[len(own) // 2],
        }
        for intent, own in sorted(texts.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    ]


def _general_words(outcomes: Outcomes) -> set[str]:
    """The test words that have a general vector."""
    return {
        word
        for row in outcomes.examples[TEST]
        if outcomes.general
        for word, at in zip(row["words"], outcomes.general.rows_of(row["words"], row["grammar"]), strict=True)
        if at != NO_ROW
    }


def _overall(test: Sequence[Example], seeds: Sequence[Mapping[str, Prediction]]) -> Method:
    metrics = [score_predictions((row, predictions[row["id"]]) for row in test) for predictions in seeds]
    return {
        "seeds": len(seeds),
        "intent_accuracy": spread(each["intent_accuracy"] for each in metrics),
        "slot_f1": spread(each["slot_f1"] for each in metrics),
        "exact_match": spread(each["exact_match"] for each in metrics),
    }


def _slot_table(outcomes: Outcomes, known: Mapping[str, set[str]], name_of: Naming | None) -> list[SlotRow]:
    """By support. With no naming, the one row of all slots together."""
    test = [row for row in outcomes.examples[TEST] if "slots" in row]
    words_by_name: dict[str, list[str]] = defaultdict(list)
    support: Counter[str] = Counter()
    keys = {}
    for row in test:
        for slot in row["slots"]:
            name = name_of(row, slot["label"]) if name_of else ""
            words_by_name[name] += _words_in(row, slot)
            support[name] += 1
            keys[name] = _key(row, slot["label"], name)
    f1s = {
        arm: [_f1_by_name(test, each, name_of) for each in outcomes.predictions.get(arm, ())] for arm in known
    }
    table: list[SlotRow] = []
    for name, count in sorted(support.items(), key=lambda pair: (-pair[1], pair[0])):
        f1 = {arm: spread(each[name] for each in seeds) for arm, seeds in f1s.items()}
        before, after = f1[BEFORE]["mean"], f1[AFTER]["mean"]
        unknown = {
            arm: sum(word not in words for word in words_by_name[name]) for arm, words in known.items()
        }
        change = None if before is None or after is None else after - before
        table.append(
            {
                "name": name,
                "support": count,
                "unknown": unknown,
                "f1": f1,
                "change": change,
                "key": keys[name],
            }
        )
    return table


def _key(row: Example, slot: str, name: str) -> Key:
    if not name:
        return ("slot_f1",)
    return ("f1", slot) if name == slot else ("f1_in_intent", row["intent"], slot)


def _f1_by_name(
    test: Sequence[Example], predictions: Mapping[str, Prediction], name_of: Naming | None
) -> dict[str, float | None]:
    def renamed(row: Example, slots: list[Slot]) -> Label:
        return {
            "slots": [slot | {"label": name_of(row, slot["label"])} if name_of else slot for slot in slots]
        }

    metrics = score_predictions(
        (renamed(row, row["slots"]), renamed(row, predictions[row["id"]]["slots"])) for row in test
    )
    return {name: figures["f1"] for name, figures in metrics["slots"].items()} | {"": metrics["slot_f1"]}


def _words_in(row: Example, slot: Slot) -> list[str]:
    return words_in(row, slot["start"], slot["end"])


def _unknown_rate(words: Sequence[str], known: set[str]) -> float | None:
    return sum(word not in known for word in words) / len(words) if words else None
