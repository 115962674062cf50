"""`python -m benchmarks.speed DATA`: what reading a context once saves, and how soon `fast` answers."""

import argparse
import gzip
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from annotation.core import Json
from annotation.core.splits import hold_out
from annotation.kinds.model_spec import ModelSpec
from annotation.kinds.records import Content, Row
from annotation.ml.bundle import load_model, save_model
from annotation.ml.events import ignore
from annotation.ml.model import Model, Training, load_trainer, predict, train
from annotation.ml.snapshot import SnapshotFiles
from nlu.domain import examples as nlu_examples
from nlu.domain import params as nlu_params
from ranking.domain import examples as ranking_examples
from ranking.domain import params as ranking_params

TRAINING_ITEMS = 2000
TIMED_ITEMS = 256
REPEATS = 3
CANDIDATES = 10
LEAST_RATIO = 2.5
MOST_MILLISECONDS = 20
CPU = torch.device("cpu")

Tokenise = Callable[[Content], Row]


def read(path: Path) -> tuple[list[Json], list[Json]]:
    """The first native records of a file: some to train on, and others to time."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in islice(file, TIMED_ITEMS + TRAINING_ITEMS)]
    return records[TIMED_ITEMS:], records[:TIMED_ITEMS]


def loaded(spec: ModelSpec, records: Sequence[Json], tokenise: Tokenise, labels: Json) -> Model:
    """Trained for one epoch, since speed does not depend on how good the weights are, and read back."""
    rows = [{"group": record["id"], **record, **tokenise(record)} for record in records]
    trainer, run = (
        load_trainer(spec.trainer),
        Training(SnapshotFiles(*hold_out(rows), labels), None, 0, CPU, ignore),
    )
    model, _ = train(trainer, asdict(spec.resolve("compact", {"epochs": 1})), run)
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, trainer.ARCHITECTURE, Path(folder))
        return load_model(trainer, Path(folder), CPU)


def sharing(model: Model, rows: Sequence[Json]) -> tuple[float, float, float]:
    """Contexts a second when each is read once, and when once for each candidate; the largest difference."""

    def once() -> list[list[float]]:
        return [list(each["scores"].values()) for each in predict(model, rows)]

    def again() -> list[list[float]]:
        # Still in full batches: one pass over all the contexts for each place in the list.
        passes = [
            predict(model, [row | {"candidates": [row["candidates"][place]]} for row in rows])
            for place in range(CANDIDATES)
        ]
        return [
            [score for each in own for score in each["scores"].values()] for own in zip(*passes, strict=True)
        ]

    difference = float(np.abs(np.subtract(once(), again())).max())
    times = [(seconds(once), seconds(again)) for _ in range(REPEATS)]
    shared, repeated = (len(rows) / min(each) for each in zip(*times, strict=True))
    return shared, repeated, difference


def latency(model: Model, records: Sequence[Json], tokenise: Tokenise) -> tuple[float, float]:
    """The median and the 95th percentile of milliseconds from raw text to one prediction."""

    def answer(record: Json) -> float:
        return 1000 * seconds(lambda: predict(model, [{"id": record["id"], **tokenise(record)}]))

    times = [answer(record) for record in records]
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def show(measure: str, result: str, target: str, met: bool) -> bool:
    print(f"| {measure} | {result} | {target} | {'yes' if met else 'no'} |", flush=True)
    return met


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds chat-ja and massive-ja")
    data = parser.parse_args(arguments).data
    try:
        contexts, new_contexts = read(data / "chat-ja/train.jsonl.gz")
        utterances, new_utterances = read(data / "massive-ja/train.jsonl")
    except OSError as error:
        parser.error(str(error))
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # as in the training child
    print("| On one core | Result | Target | Met |\n|---|---|---|---|")

    tokenise: Tokenise = ranking_examples.model_input
    model = loaded(ranking_params.MODELS["lstm-encoder"], contexts[:TIMED_ITEMS], tokenise, {})
    shared, repeated, difference = sharing(model, [each | tokenise(each) for each in new_contexts])
    met = [
        show(
            "`lstm-encoder`, contexts a second: read once, against once for each of ten candidates",
            f"{shared:.0f} against {repeated:.0f}: {shared / repeated:.1f} times",
            f"{LEAST_RATIO} times",
            shared / repeated >= LEAST_RATIO,
        ),
        show("The largest difference between their scores", f"{difference:.0e}", "1e-04", difference <= 1e-4),
    ]

    labels = {
        "intents": sorted({each["intent"] for each in utterances}),
        "slots": {slot["label"]: [] for each in utterances for slot in each["slots"]},
    }
    for measure, models, tokenise, known, new, label_set in (
        (
            "Ranking `fast`, ten candidates",
            ranking_params.MODELS,
            ranking_examples.model_input,
            contexts,
            new_contexts,
            {},
        ),
        (
            "NLU `fast`, one utterance",
            nlu_params.MODELS,
            nlu_examples.model_input,
            utterances,
            new_utterances,
            labels,
        ),
    ):
        median, slow = latency(loaded(models["fast"], known, tokenise, label_set), new, tokenise)
        result = f"median {median:.1f} ms, 95% within {slow:.1f} ms"
        met.append(show(measure, result, f"{MOST_MILLISECONDS} ms", slow <= MOST_MILLISECONDS))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
