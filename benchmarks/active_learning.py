"""`python -m benchmarks.active_learning DATA`: label what `next` chooses on massive-ja, and train on it.

The corpus's labels stand in for the annotators, and the figures are those of its dev split.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import gettempdir

import torch

from annotation.core import Json
from annotation.core.splits import group_of_text, hold_out
from annotation.files.jsonl import read_jsonl
from annotation.kinds.model_spec import DEFAULT_PRESET, ModelSpec
from annotation.meaning.selection import order_by_worth
from annotation.ml.events import ignore
from annotation.ml.model import Model, Training, load_trainer, predict, train
from annotation.ml.snapshot import SnapshotFiles
from nlu.domain.assistance import uncertainty
from nlu.domain.examples import model_input
from nlu.domain.metrics import score_predictions
from nlu.domain.params import FAST, MODELS

CACHE = Path(gettempdir()) / "marubatsu-benchmarks"
ROUNDS = (500, 1000, 1500, 2000, 2500)
MOST_UNLABELLED = 10_000  # as in a snapshot
METRICS = ("intent_accuracy", "slot_f1", "exact_match")
TARGETS = {("in rounds", 500): 0.383, ("in rounds", 2500): 0.572}
"""The exact match of 0.3.0 from 1,000 and 4,000 random labels."""

Trial = tuple[list[Json], Model]


def read(path: Path) -> list[Json]:
    return [
        each | model_input({"text": each["text"]}) | {"group": group_of_text(each["text"])}
        for each in read_jsonl(path)
    ]


def trained(
    labelled: list[Json], seed: int, unlabelled: Sequence[Json] = (), spec: ModelSpec = FAST
) -> Model:
    """Early stopping takes its tenth from the labels, as in a project with no dev split."""
    texts = [
        {name: value for name, value in row.items() if name not in ("intent", "slots")}
        for row in unlabelled[:MOST_UNLABELLED]
    ]
    snapshot = SnapshotFiles(*hold_out(labelled), {}, unlabelled=texts)
    run = Training(snapshot, None, seed, torch.device("cpu"), ignore, cache=CACHE)
    return train(load_trainer(spec.trainer), asdict(spec.resolve(DEFAULT_PRESET, {})), run)[0]


def choose(pool: list[Json], labelled: list[Json], model: Model | None, count: int) -> list[Json]:
    doubts = [*map(uncertainty, predict(model, pool))] if model else None
    waiting, done = ([[row["text"]] for row in rows] for rows in (pool, labelled))
    return [pool[at] for at in islice(order_by_worth(waiting, [1] * len(pool), doubts, done, CACHE), count)]


def in_rounds(pool: list[Json], counts: Sequence[int], seed: int, spec: ModelSpec) -> Iterator[Trial]:
    """Each round is chosen by the model of the one before, and the first with no model."""
    labelled: list[Json] = []
    model = None
    for count in counts:
        labelled = labelled + choose(pool, labelled, model, count - len(labelled))
        taken = {row["text"] for row in labelled}
        pool = [row for row in pool if row["text"] not in taken]
        model = trained(labelled, seed, pool, spec)
        yield labelled, model


def at_random(pool: list[Json], counts: Sequence[int], seed: int, spec: ModelSpec) -> Iterator[Trial]:
    for count in counts:
        yield pool[:count], trained(pool[:count], seed, pool[count:], spec)


def show(way: str, labels: int, seed: object, figures: Sequence[float]) -> None:
    print(f"| {way} | {labels:,} | {seed} |", *(f"{100 * figure:.1f} |" for figure in figures), flush=True)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.active_learning", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds massive-ja")
    parser.add_argument("--model", choices=MODELS, default=FAST.name)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    for name, default in {"random": [500], "rounds": ROUNDS}.items():
        parser.add_argument(
            f"--{name}", type=int, nargs="*", default=default, help="counts of labels, rising"
        )
    parser.add_argument("--ids", type=Path, help="a folder for the ids that each model learnt from")
    options = parser.parse_args(arguments)
    try:
        rows, test = (read(options.data / f"massive-ja/{split}.jsonl") for split in ("train", "dev"))
    except OSError as error:
        parser.error(str(error))
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # as in the training child
    distinct = list({row["text"]: row for row in reversed(rows)}.values())
    print("| Chosen | Labels | Seed | Intent | Slot F1 | Exact |\n|---|---|---|---|---|---|")
    results = defaultdict(list)
    for way, counts in ((at_random, options.random), (in_rounds, options.rounds)):
        name = way.__name__.replace("_", " ")
        for seed in options.seeds:
            pool = Random(seed).sample(distinct, len(distinct))
            for labelled, model in way(pool, counts, seed, MODELS[options.model]):
                metrics: Json = {**score_predictions(zip(test, predict(model, test), strict=True))}
                results[name, len(labelled)].append(figures := [metrics[each] for each in METRICS])
                show(name, len(labelled), seed, figures)
                if options.ids:
                    file = options.ids / f"{way.__name__}-{len(labelled)}-{seed}.json"
                    file.write_text(json.dumps([row["id"] for row in labelled]))
    means = {key: [*map(fmean, zip(*figures, strict=True))] for key, figures in results.items()}
    for (name, labels), figures in means.items():
        show(name, labels, "Mean", figures)
    return int(any(means[key][-1] < target for key, target in TARGETS.items() if key in means))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
