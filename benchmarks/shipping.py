"""What a dictionary gains on unseen values, what it costs, and how well `unsure` tells what is out of scope.

    python -m benchmarks.shipping DATA/massive-ja dictionary|unsure [--labels 500] [--seeds 3] [--tune]

It trains `fast` in this process on randomly drawn rows of train, and reports on dev. With `--tune` it
reports on 2,000 other rows of train instead. Each figure is the mean of the seeds.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import torch

from annotation.core import Json
from annotation.core.splits import hold_out
from annotation.files.jsonl import read_jsonl
from annotation.kinds.records import Row
from annotation.ml.events import ignore
from annotation.ml.model import Model, Training, load_trainer, predict, train
from annotation.ml.snapshot import SnapshotFiles
from benchmarks.models import calibration_error
from nlu.domain.dictionary import Dictionary, Frozen, key_of
from nlu.domain.examples import model_input, sample_inputs
from nlu.domain.metrics import score_predictions, spans_of
from nlu.domain.params import FAST

NAMED_SLOTS = """place_name person artist_name song_name business_name food_type app_name radio_name
playlist_name podcast_name transport_agency game_name currency_name audiobook_name media_type""".split()  # noqa: SIM905
HIRAGANA = "".join(map(chr, range(ord("ぁ"), ord("ん") + 1)))
KATAKANA = "".join(map(chr, range(ord("ァ"), ord("ン") + 1)))
ALPHABETS = [
    HIRAGANA,
    KATAKANA,
    "abcdefghijklmnopqrstuvwxyz",
    "".join(map(chr, range(0x4E00, 0x9000))),
    "!?#%&*+@😀🙃",
]
HELD_OUT_INTENTS, PADDED_TO = 10, 100_000


def as_rows(records: list[Row]) -> list[Row]:
    return [each | {"group": each["text"], **model_input({"text": each["text"]})} for each in records]


def trained(records: list[Row], options: argparse.Namespace, dictionary: Frozen | None = None) -> Model:
    slots: Json = {slot["label"]: [] for each in records for slot in each["slots"]}
    labels = {"slots": slots, "dictionary": dictionary}
    snapshot = SnapshotFiles(*hold_out(as_rows(records)), labels)
    run = Training(snapshot, None, options.seed, torch.device("cpu"), ignore, cache=options.cache)
    return train(load_trainer(FAST.trainer), {}, run)[0]


def values_in(records: list[Row]) -> set[tuple[str, str]]:
    spans = ((each["text"], span) for each in records for span in spans_of(each))
    return {(span.label, text[span.start : span.end]) for text, span in spans if span.label in NAMED_SLOTS}


def dictionary_gain(pool: list[Row], tried: list[Row], options: argparse.Namespace) -> Json:
    """The lists hold the names of all of train, and a random half of those that only the tried rows have."""
    labelled, random = pool[: options.labels], Random(options.seed)
    seen, of_pool = values_in(labelled), values_in(pool)
    new = sorted(values_in(tried) - of_pool)
    listed = of_pool | set(random.sample(new, len(new) // 2))
    frozen: Frozen = {"listed": {}, "tagged": {}, "values": {}, "samples": {}}
    for slot, phrase in sorted(each for each in listed if each[0] in {slot for slot, _ in seen}):
        frozen["listed"].setdefault(slot, {})[key_of(phrase)] = phrase
    # A long list's sample seldom has the very name that is asked for, so here it never does.
    spare = sorted(of_pool - values_in(tried) | seen)
    frozen["samples"] = {
        slot: sample_inputs([phrase for own, phrase in spare if own == slot]) for slot in frozen["listed"]
    }
    rows, report = as_rows(tried), dict[str, object](phrases=sum(map(len, frozen["listed"].values())))
    for name, dictionary in (("without", None), ("with", frozen)):
        model = trained(labelled, options, dictionary)
        predictions = predict(model, rows)
        found: dict[str, list[bool]] = {"unseen_listed": [], "unseen_unlisted": [], "seen": []}
        for row, prediction in zip(rows, predictions, strict=True):
            for span in (each for each in spans_of(row) if each.label in frozen["listed"]):
                value = span.label, row["text"][span.start : span.end]
                sort = "seen" if value in seen else "unseen_listed" if value in listed else "unseen_unlisted"
                found[sort].append(span in spans_of(prediction))
        metrics = score_predictions(zip(rows, predictions, strict=True))
        report[name] = {sort: [_share(hits), len(hits)] for sort, hits in found.items()} | {
            "intent_accuracy": metrics["intent_accuracy"],
            "slot_f1": metrics["slot_f1"],
            "exact_match": metrics["exact_match"],
        }
    return report | {"cpu_ms_a_prediction": cost(model, frozen, rows[:300], random)}


def cost(model: Any, frozen: Frozen, rows: list[Row], random: Random) -> Json:
    """One model, one row at a time, with no dictionary and with a large one in turns."""
    slots, listed = list(frozen["listed"]), {slot: dict(each) for slot, each in frozen["listed"].items()}
    for _ in range(PADDED_TO):
        phrase = "".join(random.choices(KATAKANA, k=random.randint(4, 30)))
        listed[random.choice(slots)][key_of(phrase)] = phrase
    dictionaries = {"none": Dictionary(None), "large": Dictionary(frozen | {"listed": listed})}
    spent = dict.fromkeys(dictionaries, 0.0)
    for row in rows:
        for name in random.sample(list(dictionaries), 2):
            model.finisher.dictionary, start = dictionaries[name], time.process_time()
            predict(model, [row])
            spent[name] += time.process_time() - start
    return {name: round(1000 * seconds / len(rows), 2) for name, seconds in spent.items()}


def out_of_scope(pool: list[Row], tried: list[Row], options: argparse.Namespace) -> Json:
    random = Random(options.seed)
    held_out = set(random.sample(sorted({each["intent"] for each in pool}), HELD_OUT_INTENTS))
    model = trained([each for each in pool if each["intent"] not in held_out][: options.labels], options)
    nonsense = ["".join(random.choices(letters, k=random.randint(3, 14))) for letters in ALPHABETS * 60]
    inside = [each for each in tried if each["intent"] not in held_out]
    groups = {
        "in_scope": inside,
        "held_out": [each for each in tried if each["intent"] in held_out],
        "nonsense": [{"id": text, "text": text} for text in nonsense],
    }
    predicted = {name: predict(model, as_rows(records)) for name, records in groups.items()}
    chances = {name: [each["intent_chances"][0] for each in own] for name, own in predicted.items()}
    right = [
        one["intent"] == other["intent"] for one, other in zip(inside, predicted["in_scope"], strict=True)
    ]
    report: Json = {"items": {name: len(own) for name, own in groups.items()}, "accuracy": _share(right)}
    report["auroc"] = _share([one > other for one in chances["in_scope"] for other in chances["held_out"]])
    report["calibration_error"] = {
        "in_scope": calibration_error(chances["in_scope"], right),
        "with_held_out": calibration_error(
            chances["in_scope"] + chances["held_out"], right + [False] * len(chances["held_out"])
        ),
    }
    for threshold in (0.3, 0.5, 0.7, 0.9):
        unsure = {name: _share([each < threshold for each in own]) for name, own in chances.items()}
        answered = [hit for hit, each in zip(right, chances["in_scope"], strict=True) if each >= threshold]
        report[f"below {threshold}"] = unsure | {"accuracy_of_the_rest": _share(answered)}
    return report


def mean_of(reports: list[Any]) -> Any:
    if isinstance(reports[0], dict):
        return {name: mean_of([each[name] for each in reports]) for name in reports[0]}
    if isinstance(reports[0], list):
        return [mean_of(list(each)) for each in zip(*reports, strict=True)]
    return None if None in reports else round(sum(reports) / len(reports), 3)


def _share(flags: list[bool]) -> float | None:
    return round(sum(flags) / len(flags), 3) if flags else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("subject", choices=["dictionary", "unsure"])
    parser.add_argument("--labels", type=int, default=500)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument(
        "--cache", type=Path, help="an installation's, which spares unpacking the word vectors"
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    measure, reports = dictionary_gain if options.subject == "dictionary" else out_of_scope, []
    dev = read_jsonl(options.data / "dev.jsonl")
    with TemporaryDirectory() as folder:
        options.cache = options.cache or Path(folder)
        for seed in range(options.seeds):
            options.seed, pool = seed, read_jsonl(options.data / "train.jsonl")
            Random(seed).shuffle(pool)
            pool, tried = (pool[:-2000], pool[-2000:]) if options.tune else (pool, dev)
            reports.append(measure(pool, tried, options))
            print(f"seed {seed}", json.dumps(reports[-1]), file=sys.stderr)
    for name, figures in mean_of(reports).items():
        print(name, json.dumps(figures))


if __name__ == "__main__":
    main()
