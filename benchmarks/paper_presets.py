"""Take a few training steps of each `paper` preset at its full size, on real rows and one thread.

python -m benchmarks.paper_presets DATA
"""

import argparse
import gzip
import json
import resource
import time
from dataclasses import asdict
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from annotation.kinds.model_spec import ModelSpec
from annotation.kinds.records import Row
from annotation.ml import loop
from annotation.ml.devices import CPU
from annotation.ml.events import ignore
from annotation.ml.model import Training, load_trainer, train
from annotation.ml.snapshot import SnapshotFiles
from nlu.domain import examples as nlu_examples
from nlu.domain import params as nlu_params
from ranking.domain import examples as ranking_examples
from ranking.domain import params as ranking_params

STEPS, DEV_ROWS = 3, 2


def utterances(data: Path, count: int) -> list[Row]:
    with (data / "massive-ja/train.jsonl").open() as file:
        return [each | nlu_examples.model_input(each) for each in map(json.loads, islice(file, count))]


def contexts(data: Path, count: int) -> list[Row]:
    with gzip.open(data / "chat-ja/train.jsonl.gz") as file:
        records = [*map(json.loads, islice(file, count))]
    for record in records:
        for at, candidate in enumerate(record["candidates"]):
            candidate |= {"id": f"r{at}", "score": 10.0 if candidate["correct"] else -10.0}
    return [each | ranking_examples.model_input(each) for each in records]


def measure(spec: ModelSpec, data: Path, cache: Path) -> str:
    torch.set_num_threads(1)
    loop.MIN_ITEMS, loop.MIN_STEPS = 0, 1  # or so few rows would be gone round many times
    params = spec.resolve("paper", {"epochs": 1})
    read = utterances if spec in nlu_params.MODELS.values() else contexts
    rows = read(data, DEV_ROWS + STEPS * params.batch_size)
    run = Training(SnapshotFiles(rows[DEV_ROWS:], rows[:DEV_ROWS], {}), None, 0, CPU, ignore, cache=cache)
    run.lexicon(["あ"])  # unpacked before the clock starts
    started = time.process_time()
    _, summary = train(load_trainer(spec.trainer), asdict(params), run)
    seconds, memory = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    size, steps = summary["parameters"] / 1e6, f"{STEPS} × {params.batch_size}"
    return f"| `{spec.name}` | {size:.1f} million | {steps} | {seconds:.1f} s | {memory:.1f} GB |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("| Model | Weights | Steps × rows | CPU time | Peak memory |\n|---|---|---|---|---|", flush=True)
    with TemporaryDirectory() as cache, get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for spec in (*ranking_params.MODELS.values(), *nlu_params.MODELS.values()):
            if "paper" in spec.presets:
                print(pool.apply(measure, (spec, data, Path(cache))), flush=True)


if __name__ == "__main__":
    main()
