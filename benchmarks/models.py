"""Train and measure the models on public corpora, through the `marubatsu` command and with its defaults.

    python -m benchmarks.models DATA [ROW…]

prints the table of docs/results.md. A row is CORPUS/MODEL, and a corpus or a model alone picks all its rows.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from tempfile import TemporaryDirectory, TemporaryFile

import psutil
from scipy.stats import spearmanr

from annotation.core import Json
from annotation.files.jsonl import read_jsonl
from annotation.kinds.encoders import DEFAULT_ENCODER


@dataclass(frozen=True)
class Row:
    corpus: str
    model: str
    learns_from: str = ""
    """How the model gets chat-ja's unlabelled dialogues, if it does: as `corpus` or as `vectors`."""
    seeds: int = 1
    labels: int = 0
    """Keep only so many of train's labels, drawn by the seed."""
    unlabelled: bool = False
    """Whether the rest of train is there without its labels."""

    @property
    def name(self) -> str:
        extras = [self.learns_from, self.labels, self.unlabelled and "unlabelled"]
        return "+".join([f"{self.corpus}/{self.model}", *(str(each) for each in extras if each)])


DIALOGUES = "chat-ja/dialogues.jsonl.gz"
ROWS = [
    *(Row("massive-ja", model) for model in ("attention-rnn", "fast", "accurate")),
    *(
        Row("massive-ja", model, seeds=3, labels=500, unlabelled=unlabelled)
        for model in ("fast", "accurate")
        for unlabelled in (False, True)
    ),
    Row("atis", "fast"),
    Row("atis", "attention-rnn", seeds=3),
    Row("chat-ja", "fast", "corpus"),
    Row("chat-ja", "lstm-encoder", "vectors"),
    *(Row("chat-ja", model) for model in ("bow-dnn", "listnet", "random")),
    *(
        Row("rated-en", model)
        for model in ("accurate", "fast", "lstm-encoder", "bow-dnn", "listnet", "random")
    ),
    *(Row("dbdc2", model) for model in ("accurate", "fast", "lstm-encoder", "bow-dnn")),
    Row("voted-en", "lstm-encoder"),
]


class Bench:
    """A throwaway installation. Its commands run in the data folder."""

    def __init__(self, data: Path, home: Path) -> None:
        self.data, self.home = data, home
        self.imported: set[str] = set()
        self.peak_bytes = 0

    def run(self, *arguments: object) -> str:
        command = [sys.executable, "-P", "-m", "annotation", *map(str, arguments)]
        environment = os.environ | {
            "MARUBATSU_HOME": str(self.home),
            "MARUBATSU_ENCODERS": DEFAULT_ENCODER,
            "OMP_NUM_THREADS": "1",
        }
        with TemporaryFile("w+") as output:
            process = psutil.Popen(command, cwd=self.data, env=environment, stdout=output)
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    in_use = sum(
                        each.memory_info().rss for each in [process, *process.children(recursive=True)]
                    )
                    self.peak_bytes = max(self.peak_bytes, in_use)
                time.sleep(0.25)
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, command)
            output.seek(0)
            return output.read()

    def records(self, *arguments: object) -> list[Json]:
        return [json.loads(line) for line in self.run(*arguments).splitlines()]

    def save(self, records: list[Json]) -> Path:
        path = self.home / "records.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path


def train_and_dev(train: str, dev: str) -> Callable[[Bench, str], None]:
    def load(bench: Bench, corpus: str) -> None:
        bench.run("import", corpus, f"{corpus}/{train}", "--split", "train")
        bench.run("import", corpus, f"{corpus}/{dev}", "--split", "test")

    return load


def pooled_nine_to_one(bench: Bench, corpus: str) -> None:
    """As in Nagai et al.: the product's hash takes a tenth for test, and the rest is train."""
    bench.run("import", "parts", corpus)
    bench.run(
        "import", "pool", bench.save([each | {"split": None} for each in bench.records("export", "parts")])
    )
    pool = bench.records("export", "pool")
    bench.run(
        "import",
        corpus,
        bench.save([each if each["split"] == "test" else each | {"split": "train"} for each in pool]),
    )


def hashed(bench: Bench, corpus: str) -> None:
    bench.run("import", corpus, f"{corpus}/votes.jsonl")


LOADERS = {
    "massive-ja": train_and_dev("train.jsonl", "dev.jsonl"),
    "atis": pooled_nine_to_one,
    "chat-ja": train_and_dev("train.jsonl.gz", "dev.jsonl.gz"),
    "rated-en": train_and_dev("train.jsonl", "dev.jsonl"),
    "dbdc2": train_and_dev("DBDC2_dev.zip", "DBDC2_ref.zip"),
    "voted-en": hashed,
}


def drawn(bench: Bench, row: Row, seed: int) -> str:
    """A project with few labels."""
    project = f"few-{row.labels}-{seed}-{row.unlabelled}".lower()
    if project not in bench.imported:
        records = read_jsonl(bench.data / row.corpus / "train.jsonl")
        Random(seed).shuffle(records)
        rest = [{"id": each["id"], "text": each["text"]} for each in records[row.labels :] if row.unlabelled]
        train = [each | {"split": "train"} for each in records[: row.labels] + rest]
        test = [
            each | {"id": f"dev:{each['id']}", "split": "test"}
            for each in read_jsonl(bench.data / row.corpus / "dev.jsonl")
        ]
        bench.run("import", project, bench.save(train + test))
        bench.imported.add(project)
    return project


def predicted(bench: Bench, project: str, run: int) -> list[tuple[Json, Json]]:
    """The test records with their predictions."""
    test = bench.records("export", project, "--split", "test")
    return list(zip(test, bench.records("predict", project, bench.save(test), "--run", run), strict=True))


def calibration_error(chances: Sequence[float], right: Sequence[bool]) -> float:
    """The mean gap between chance and accuracy, in ten bins of equal width."""
    gaps = [0.0] * 10
    for chance, is_right in zip(chances, right, strict=True):
        gaps[min(9, int(10 * chance))] += chance - is_right
    return sum(map(abs, gaps)) / len(right)


def figures(bench: Bench, corpus: str, trained: Json) -> dict[str, float]:
    metrics = trained["metrics"]
    if "map" not in metrics:
        names = {"intent": "intent_accuracy", "slot F1": "slot_f1", "exact": "exact_match"}
        found = {caption: 100 * metrics[name] for caption, name in names.items()}
        pairs = predicted(bench, corpus, trained["run"])
        chances = [prediction["intent_chances"][0] for _, prediction in pairs]
        right = [prediction["intent"] == record["intent"] for record, prediction in pairs]
        return found | {"calibration error": calibration_error(chances, right)}
    if corpus != "dbdc2":
        return {"MAP@1": metrics["map"]["1"], "MAP@10": metrics["map"]["10"]}
    # Its contexts have one candidate each, so there is nothing to rank within one.
    pairs = predicted(bench, corpus, trained["run"])
    people = [record["candidates"][0]["score"] for record, _ in pairs]
    model = [prediction["scores"]["r0"] for _, prediction in pairs]
    return {"Spearman": spearmanr(people, model).statistic}


def cpu_seconds() -> float:
    """Of the commands that have ended. It is their time on a core of their own."""
    times = os.times()
    return times.children_user + times.children_system


def measure(bench: Bench, row: Row) -> str:
    if not row.labels and row.corpus not in bench.imported:
        LOADERS[row.corpus](bench, row.corpus)
        bench.imported.add(row.corpus)
    bench.peak_bytes, seconds, results = 0, [], []
    for seed in range(row.seeds):
        project = drawn(bench, row, seed) if row.labels else row.corpus
        started = cpu_seconds()
        options = ["--corpus", DIALOGUES] if row.learns_from == "corpus" else []
        if row.learns_from == "vectors":
            bench.run("vectors", "train", row.name, DIALOGUES)
            options = ["--vectors", row.name]
        trained = json.loads(
            bench.run("train", project, "--model", row.model, *options, "--seed", seed, "--json")
        )
        seconds.append(cpu_seconds() - started)
        results.append(figures(bench, project, trained))
    cells = [_cell(name, [result[name] for result in results]) for name in results[0]]
    time_taken, memory = f"{fmean(seconds) / 60:.1f} min", f"{bench.peak_bytes / 1e9:.1f} GB"
    model = f"`{row.model}`" + (f" with {row.learns_from}" if row.learns_from else "")
    data = (
        row.corpus
        + (f", {row.labels} labels" if row.labels else "")
        + " and unlabelled texts" * row.unlabelled
    )
    return f"| {data} | {model} | {', '.join(cells)} | {time_taken} | {memory} |"


def _cell(name: str, values: list[float]) -> str:
    places = 1 if max(values) > 1 else 3
    return f"{name} {fmean(values):.{places}f}" + (
        f" ± {stdev(values):.{places}f}" if len(values) > 1 else ""
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW")
    options = parser.parse_args()
    rows = []
    for wanted in options.rows:
        found = [row for row in ROWS if wanted in (row.name, row.corpus, row.model)]
        rows += found or parser.error(f"no row “{wanted}”; there are {', '.join(row.name for row in ROWS)}")
    print("| Data | Model | Result | Training | Peak memory |\n|---|---|---|---|---|", flush=True)
    with TemporaryDirectory() as home:
        bench = Bench(options.data, Path(home))
        for row in dict.fromkeys(rows or ROWS):
            print(measure(bench, row), flush=True)


if __name__ == "__main__":
    main()
