"""`python -m benchmarks.predicting DATA`: how soon the endpoint answers with `fast`, during a training."""

import argparse
import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

MOST_MILLISECONDS = 100
CORPORA = {
    "nlu": ("massive-ja/train.jsonl", "attention-rnn"),
    "ranking": ("chat-ja/train.jsonl.gz", "lstm-encoder"),
}
"""Each project's records, and the model whose training competes with the predictions."""
MARUBATSU = [sys.executable, "-m", "annotation"]


def run(*arguments: object) -> Any:
    command = [*MARUBATSU, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


@contextmanager
def running(*arguments: str, until: str) -> Iterator[tuple[subprocess.Popen[bytes], re.Match[str]]]:
    """A command in the background, from when its output matches `until`."""
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen([*MARUBATSU, *arguments], stdout=log, stderr=log) as process,
    ):
        try:
            while not (found := re.search(until, output := Path(log.name).read_text())):
                if process.poll() is not None:
                    raise SystemExit(output)
                time.sleep(0.2)
            yield process, found
        finally:
            process.terminate()


def prepare(slug: str, path: Path, folder: Path, items: int, requests: int) -> list[bytes]:
    """Make a project with a live `fast`, and give records that it has not seen."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        lines = list(islice(file, requests + items))
    (folder / "records.jsonl").write_bytes(b"".join(lines[requests:]))
    run("import", slug, folder / "records.jsonl", "--split", "train")
    # One epoch, since speed does not depend on how good the weights are.
    run("promote", slug, run("train", slug, "--model", "fast", "--set", "epochs=1")["run"])
    return lines[:requests]


def milliseconds(url: str, token: str, records: list[bytes]) -> tuple[float, float]:
    """The median and the 95th percentile, one request at a time, each on a new connection."""
    opener, times = build_opener(ProxyHandler({})), []
    headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
    for record in [records[0], *records]:
        start = time.perf_counter()
        with opener.open(Request(url, record, headers)) as response:
            json.load(response)
        times.append(1000 * (time.perf_counter() - start))
    del times[0]  # it may have waited for the model to load
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.predicting", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds chat-ja and massive-ja")
    parser.add_argument("--items", type=int, default=2000, help="to train on")
    parser.add_argument("--requests", type=int, default=300)
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MARUBATSU_HOME=folder, DATABASE_URL="", BROKER_URL="", PREDICTOR_URL="")
        try:
            records = {
                slug: prepare(slug, options.data / name, Path(folder), options.items, options.requests)
                for slug, (name, _) in CORPORA.items()
            }
        except OSError as error:
            parser.error(str(error))
        token, worst = run("user", "add", "benchmark", "--admin")["token"], 0.0
        print("| `fast` | Machine | Median | 95% within | Target |\n|---|---|---|---|---|")
        with running("serve", "--port", "0", until=r"(http://[\d.:]+)/") as (_, address):
            urls = {slug: f"{address[1]}/api/v1/projects/{slug}/predict/" for slug in CORPORA}
            for slug in CORPORA:
                milliseconds(urls[slug], token, records[slug][:2])  # until all of `serve` has started
            for slug, (_name, rival) in CORPORA.items():
                figures = {"idle": milliseconds(urls[slug], token, records[slug])}
                endless = ["--set", "epochs=1000", "--set", "patience=1000"]
                with running("train", slug, "--model", rival, *endless, until="Training…") as (training, _):
                    figures[f"training `{rival}`"] = milliseconds(urls[slug], token, records[slug])
                    if training.poll() is not None:
                        raise SystemExit("The training ended before the measurement did.")
                for state, (median, slow) in figures.items():
                    print(f"| {slug} | {state} | {median:.0f} ms | {slow:.0f} ms | {MOST_MILLISECONDS} ms |")
                    worst = max(worst, slow)
    return 0 if worst < MOST_MILLISECONDS else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
