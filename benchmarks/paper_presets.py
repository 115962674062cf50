"""Train a `paper` preset at its full size, to its end.

    python -m benchmarks.paper_presets prepare DATA FOLDER
    python -m benchmarks.paper_presets train FOLDER MODEL

The first tokenises chat-ja and massive-ja into FOLDER. The second needs only that folder and what
`annotation.ml.check` needs, so it runs on a GPU host that has no installation.
"""

import argparse
import gzip
import json
import lzma
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.numpy import load_file

from annotation.core.child_messages import Event
from annotation.core.splits import hold_out
from annotation.files.general_vectors import GeneralVectors, general_vectors
from annotation.files.jsonl import read_jsonl
from annotation.kinds.records import Prediction, Row
from annotation.ml.devices import best_device, describe
from annotation.ml.lexicon import Lexicon
from annotation.ml.model import Training, load_trainer, predict, train
from annotation.ml.snapshot import SnapshotFiles
from nlu.domain.metrics import score_predictions
from nlu.domain.params import ATTENTION_RNN
from ranking.domain.metrics import mean_average_precision
from ranking.domain.params.paper import BOW_DNN, LSTM_ENCODER

SPECS = {spec.name: spec for spec in (LSTM_ENCODER, BOW_DNN, ATTENTION_RNN)}


def utterances(data: Path, split: str) -> list[Row]:
    from nlu.domain.examples import model_input  # it needs fugashi

    records = read_jsonl(data / f"massive-ja/{split}.jsonl")
    return [{"group": each["text"]} | each | model_input({"text": each["text"]}) for each in records]


def contexts(data: Path, split: str) -> list[Row]:
    from ranking.domain.examples import model_input

    with gzip.open(data / f"chat-ja/{split}.jsonl.gz") as file:
        records = [*map(json.loads, file)]
    for record in records:
        for candidate in record["candidates"]:
            candidate["score"] = 10.0 if candidate["correct"] else -10.0
    return [each | model_input(each) for each in records]


def prepare(data: Path, folder: Path) -> None:
    general_vectors(folder)
    for name, read in (("massive-ja", utterances), ("chat-ja", contexts)):
        with lzma.open(folder / f"{name}.json.xz", "wt", preset=1) as file:
            file.write(json.dumps([*hold_out(read(data, "train")), read(data, "dev")], ensure_ascii=False))


class Prepared(Training):
    """The host lacks the package that the general vectors come from."""

    def lexicon(self, texts: Sequence[str]) -> Lexicon:
        assert self.cache
        return Lexicon.of(GeneralVectors(**load_file(next(self.cache.glob("*.safetensors")))))


def ranking_result(pairs: Sequence[tuple[Row, Prediction]]) -> str:
    found = mean_average_precision(
        [(prediction["scores"][each["id"]], each["correct"]) for each in row["candidates"]]
        for row, prediction in pairs
    )["map"]
    return f"MAP@1 {found['1']:.3f}, MAP@10 {found['10']:.3f}"


def nlu_result(pairs: Sequence[tuple[Row, Prediction]]) -> str:
    found = score_predictions(pairs)
    return "intent {intent_accuracy:.1%}, slot F1 {slot_f1:.1%}, exact {exact_match:.1%}".format(**found)


def report(event: Event) -> None:
    if event["event"] == "epoch":
        print(time.strftime("%X"), event, flush=True)


def measure(folder: Path, model: str) -> str:
    spec, device = SPECS[model], best_device()
    corpus, result = ("massive-ja", nlu_result) if spec is ATTENTION_RNN else ("chat-ja", ranking_result)
    with lzma.open(folder / f"{corpus}.json.xz") as file:
        rows, dev, test = json.load(file)
    run = Prepared(SnapshotFiles(rows, dev, {}), None, 0, device, report, cache=folder)
    started = time.perf_counter()
    network, summary = train(load_trainer(spec.trainer), asdict(spec.resolve("paper", {})), run)
    minutes = (time.perf_counter() - started) / 60
    cells = [
        f"`{model}` on {describe(device)}",
        f"{summary['parameters'] / 1e6:.1f} million",
        result([*zip(test, predict(network, test), strict=True)]),
        f"{summary['best_epoch']}",
        f"{minutes:.1f} min",
        f"{torch.cuda.max_memory_allocated() / 1e9:.1f} GB",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    preparing, training = steps.add_parser("prepare"), steps.add_parser("train")
    preparing.add_argument("data", type=Path)
    preparing.add_argument("folder", type=Path)
    training.add_argument("folder", type=Path)
    training.add_argument("model", choices=SPECS)
    given = parser.parse_args()
    if given.step == "prepare":
        prepare(given.data, given.folder)
    else:
        print(measure(given.folder, given.model))


if __name__ == "__main__":
    main()
