"""`python -m benchmarks.merging DATA`: what merging by reliability gains over the plain merge."""

import argparse
import json
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from scipy.stats import pearsonr, spearmanr

from annotation.core import Json
from annotation.kinds.consensus import Merge
from annotation.kinds.judgments import Judgments
from benchmarks.dbdc import ARCHIVES, PANEL, Turn, read_turns
from benchmarks.models import Bench
from nlu.domain.metrics import score_predictions
from ranking.domain import consensus
from ranking.domain.rules import Rules

VOTES = 3
SEEDS = 10
TUNED_ON_ONE_IN = 4
"""The span model's settings were chosen with the experts' spans of every fourth sentence, from the first."""


def spans(data: Path) -> None:
    """The experts' spans never enter the project."""
    experts = [json.loads(line) for line in (data / "crowd-spans/gold.jsonl").read_text().splitlines()]
    unseen = [each for number, each in enumerate(experts) if number % TUNED_ON_ONE_IN]
    print("| crowd-spans | F1, sentences not tuned on | F1, all | Disputed |\n|---|---|---|---|")
    with TemporaryDirectory() as home:
        bench = Bench(data, Path(home))
        bench.run("import", "crowd", "crowd-spans/votes.jsonl")
        for method in ("plain", "reliability"):
            merged = {each["id"]: each for each in bench.records("export", "crowd", "--merge", method)}
            disputed = sum(each.get("disputed", False) for each in merged.values())
            print(f"| {method} | {_f1(unseen, merged):.1f} | {_f1(experts, merged):.1f} | {disputed} |")


def _f1(experts: Sequence[Json], merged: dict[str, Json]) -> float:
    """A disputed sentence counts as one with no spans."""
    pairs = ((each, {"slots": merged[each["id"]].get("slots", [])}) for each in experts)
    return 100 * (score_predictions(pairs)["slot_f1"] or 0)


def grades(data: Path, archive: str) -> None:
    turns = read_turns(data, archive)
    print(
        f"\n| {archive}, {VOTES} votes | Method | Pearson | Spearman | Same verdict |\n|---|---|---|---|---|"
    )
    for caption, by_dialogue in (("Drawn for each turn", False), ("The same people for a dialogue", True)):
        runs = [_correlations(turns, seed, by_dialogue) for seed in range(SEEDS)]
        for method in runs[0]:
            means = map(fmean, zip(*(run[method] for run in runs), strict=True))
            print(f"| {caption} | {method} | {' | '.join(f'{mean:.3f}' for mean in means)} |")


def _correlations(turns: Sequence[Turn], seed: int, by_dialogue: bool) -> dict[str, tuple[float, ...]]:
    cut, panels = [], []
    for number, turn in enumerate(turns):
        people = sorted(turn.judgments.answers)
        random.Random(f"{seed} {turn.dialogue if by_dialogue else number}").shuffle(people)
        cut.append(turn.of(people[:VOTES]))
        panels.append(turn.of(people[-PANEL:]))
    true_scores, true_verdicts = _labels(consensus.merge, panels)
    found: dict[str, tuple[float, ...]] = {}
    for method, merge in (("plain", consensus.merge), ("reliability", consensus.merge_by_reliability(cut))):
        scores, verdicts = _labels(merge, cut)
        same = fmean(ours == theirs for ours, theirs in zip(verdicts, true_verdicts, strict=True))
        found[method] = (pearsonr(scores, true_scores)[0], spearmanr(scores, true_scores)[0], same)
    return found


def _labels(merge: Merge, items: Sequence[Judgments]) -> tuple[list[float], list[bool]]:
    labels = [label for each in items for label in merge(each, VOTES, Rules()).label["candidates"].values()]
    return [label["score"] for label in labels], [label["correct"] for label in labels]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--archive", choices=ARCHIVES, default=ARCHIVES[1])
    options = parser.parse_args()
    spans(options.data.resolve())
    grades(options.data, options.archive)
