"""`python -m benchmarks.doubts FILE`: where planted errors come among the doubted labels.

FILE holds labelled utterances, such as massive-ja's. Its own errors count as false alarms.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import fmean

from annotation.core import Json
from annotation.kinds.records import Prediction, Row
from annotation.ml.model import predict
from annotation.stats.folds import deal_folds
from benchmarks.active_learning import read, trained
from nlu.domain import assistance

FOLDS = 3
SPOILT = 0.02


def plant(rows: list[Json], random: Random) -> dict[str, set[str]]:
    """Spoil some intents and as many taggings. Gives the ids of each."""
    count = round(SPOILT * len(rows))
    intents = sorted({row["intent"] for row in rows})
    slots = sorted({slot["label"] for row in rows for slot in row["slots"]})
    wrong_intent = random.sample(rows, count)
    for row in wrong_intent:
        row["intent"] = random.choice([each for each in intents if each != row["intent"]])
    wrong_slots = random.sample([row for row in rows if row["slots"]], count)
    for row in wrong_slots:
        spoilt = random.choice(row["slots"])
        kept = [each for each in row["slots"] if each is not spoilt]
        renamed = spoilt | {"label": random.choice([each for each in slots if each != spoilt["label"]])}
        row["slots"] = kept if random.random() < 0.5 else [*kept, renamed]
    return {"intent": {row["id"] for row in wrong_intent}, "slots": {row["id"] for row in wrong_slots}}


def cross_predict(rows: list[Json], seed: int) -> list[tuple[Json, Json]]:
    pairs: list[tuple[Json, Json]] = []
    for rest, fold in deal_folds(rows, FOLDS):
        pairs += zip(fold, predict(trained(rest, seed), [row | {"check": True} for row in fold]), strict=True)
    return pairs


def as_a_whole(pairs: Sequence[tuple[Row, Prediction]], part: str) -> list[str]:
    """The baseline: any difference is a doubt, as strong as the model's confidence in all that it says."""
    doubted = [(row, said) for row, said in pairs if not assistance.matches(said, row)]
    return [row["id"] for row, said in sorted(doubted, key=lambda pair: -pair[1]["confidence"])]


def by_part(pairs: Sequence[tuple[Json, Json]], part: str) -> list[str]:
    rows, predictions = zip(*pairs, strict=True)
    found = zip(rows, assistance.doubts(rows, predictions), strict=True)
    doubted = [(-each.confidence, row["id"]) for row, own in found for each in own if each.part == part]
    return [key for _, key in sorted(doubted)]


def figures(ranked: list[str], planted: set[str]) -> list[float]:
    """The list's length, and in percent its recall, its recall at twice the errors, and average precision."""
    places = [place for place, key in enumerate(ranked, start=1) if key in planted]
    early = sum(place <= 2 * len(planted) for place in places)
    precisions = sum(found / place for found, place in enumerate(places, start=1))
    return [len(ranked), *(100 * each / len(planted) for each in (len(places), early, precisions))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.doubts", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--labels", type=int, default=2000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    results: dict[tuple[str, str], list[list[float]]] = {}
    for seed in options.seeds:
        random = Random(seed)
        rows = random.sample(read(options.file), options.labels)
        planted, pairs = plant(rows, random), cross_predict(rows, seed)
        for part, keys in planted.items():
            for rank in (as_a_whole, by_part):
                results.setdefault((part, rank.__name__), []).append(figures(rank(pairs, part), keys))
    print("| Errors in | Ranked | Doubted | Found % | Found in twice as many rows % | Average precision % |")
    for (part, name), seeds in results.items():
        print(f"| {part} | {name} |", *(f"{fmean(each):.0f} |" for each in zip(*seeds, strict=True)))


if __name__ == "__main__":
    main()
