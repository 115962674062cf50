"""`python -m benchmarks.systems DATA [coverage|votes|planner]`: the leaderboard's promises, replayed.

- coverage: how often the 95% intervals hold the truth, with a good, a useless and a flattering judge.
- votes: the share of the votes with which each design matches the error of three votes on a random sample.
- planner: how often a study of the planned size finds the difference that it was planned for.
"""

import argparse
import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotation.core import Json
from annotation.files.jsonl import read_jsonl
from annotation.stats.means import mean, powered_mean
from benchmarks.dbdc import read_turns
from ranking.domain import parts, records
from ranking.domain.leaderboard import Contrast, Replies, System, contrast
from ranking.domain.planning import designs
from ranking.domain.rules import Rules
from ranking.domain.scores import ballots
from ranking.domain.types import Graded

REPLAYS = 1000
WEIGHTS = Rules().weights
SCALE = (WEIGHTS["X"], WEIGHTS["O"])
Random = np.random.Generator

# Coverage, on made-up replies whose true mean is known


def _graded(quality: np.ndarray, noise: float, random: Random) -> np.ndarray:
    seen = quality + noise * random.normal(size=quality.shape)
    return np.select([seen > 0, seen > -0.8], [WEIGHTS["O"], WEIGHTS["T"]], WEIGHTS["X"])


JUDGES: dict[str, Callable[[np.ndarray, Random], np.ndarray]] = {
    "good": lambda quality, random: _graded(quality, 0.4, random),
    "useless": lambda quality, random: _graded(0 * quality, 1, random),
    "flattering": lambda quality, random: _graded(quality + 1.5, 0.4, random),
}


class Coverage(NamedTuple):
    coverage: float
    width: float
    """Against that of the interval without the judge."""
    bias: float


def replay_coverage(
    judge: str, dialogues: int, turns: int, share: float, replays: int, seed: int, whole: bool = True
) -> Coverage:
    """Three people grade a share of the dialogues, or unless `whole` a share of the replies."""
    random = np.random.default_rng(seed)

    def make(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        dialogue = np.repeat(np.arange(count), turns)
        quality = 0.5 * random.normal(size=count)[dialogue] + random.normal(size=len(dialogue))
        return dialogue, quality, _graded(np.tile(quality, (3, 1)), 0.7, random).mean(axis=0)

    truth, rows = make(500_000 // turns)[2].mean(), []
    for _ in range(replays):
        dialogue, quality, scores = make(dialogues)
        drawn = (
            random.permutation(dialogues)[dialogue] if whole else random.permutation(len(dialogue)) / turns
        )
        part = np.where(drawn < share * dialogues, scores, np.nan)
        both = powered_mean(part, JUDGES[judge](quality, random), dialogue), mean(part, dialogue)
        rows.append([list(each.estimate(*SCALE).values()) for each in both])
    (value, low, high), (_, plain_low, plain_high) = np.array(rows).transpose(1, 2, 0)
    width = (high - low).mean() / (plain_high - plain_low).mean()
    return Coverage(
        float(((low <= truth) & (truth <= high)).mean()), float(width), float(value.mean() - truth)
    )


def report_coverage() -> None:
    print(
        "| Replies | Graded by people | "
        + " | ".join(f"{name}: covered, width, bias" for name in JUDGES)
        + " |"
    )
    for dialogues, turns, share, whole in [
        (1000, 1, 0.1, True),
        (300, 1, 0.1, True),
        (100, 5, 0.2, True),
        (50, 10, 0.2, False),
        (100, 1, 0.9, True),
    ]:
        found = [replay_coverage(name, dialogues, turns, share, REPLAYS, 2023, whole) for name in JUDGES]
        cells = " | ".join(f"{each.coverage:.1%}, {each.width:.2f}, {each.bias:+.2f}" for each in found)
        print(
            f"| {dialogues} × {turns} | {share:.0%} of the {'dialogues' if whole else 'replies'} | {cells} |"
        )


# Real votes


@dataclass(frozen=True)
class Study:
    """Contexts to which the same systems replied, with every person's vote on every reply."""

    keys: list[str]
    graded: list[Graded]
    dialogue: np.ndarray
    people: np.ndarray
    """Shaped (contexts, people): who they are."""
    votes: np.ndarray
    """Shaped (contexts, people, systems)."""
    judge: np.ndarray
    """Shaped (contexts, systems)."""


def studies_of(rows: Sequence[tuple[str, str, Graded]], scores: dict[str, Json]) -> list[Study]:
    """From ids, dialogues and judgments. Where each system has dialogues of its own, each is a study."""
    found = []
    for stratum in sorted({parts.stratum(graded.content) for _, _, graded in rows}):
        keys, groups, graded = zip(
            *(row for row in rows if parts.stratum(row[2].content) == stratum), strict=True
        )
        ids = [
            [c["id"] for c in sorted(each.content["candidates"], key=lambda c: c["system"])]
            for each in graded
        ]
        votes = [
            [[WEIGHTS[cast[key][name]] for key in own] for name in each.answers]
            for each, own, cast in zip(graded, ids, map(ballots, graded), strict=True)
        ]
        people, dialogue = (_numbered(each) for each in ([list(each.answers) for each in graded], groups))
        judge = [
            [scores[key][each] if scores else 0 for each in own] for key, own in zip(keys, ids, strict=True)
        ]
        found.append(Study(list(keys), list(graded), dialogue, people, np.array(votes), np.array(judge)))
    return found


def _numbered(names: Sequence[object]) -> np.ndarray:
    return np.unique(np.array(names), return_inverse=True)[1]


def read_corpus(data: Path, name: str) -> list[tuple[str, str, Graded]]:
    if name == "systems-en":
        rows = read_jsonl(data / name / "votes.jsonl")
        return [(row["id"], row["group"], records.parse(row)[0]) for row in rows]
    return [(turn.key, turn.dialogue, turn.judgments) for turn in read_turns(data, name)]


def judge_scores(
    data: Path, name: str, rows: Sequence[tuple[str, str, Graded]], home: Path
) -> dict[str, Json]:
    """Those of `fast`, trained on other data: DBDC2_dev, or what rated-en does not share with systems-en."""
    from benchmarks import predicting, site

    asked = [{"id": key, **graded.content} for key, _, graded in rows]
    source = data / "dbdc2" / "DBDC2_dev.zip"
    if name == "systems-en":

        def texts(record: Json) -> set[str]:
            said = [record["context"][-1], *record["candidates"]]
            return {"".join(filter(str.isalnum, each["text"].lower())) for each in said}

        known = set().union(*map(texts, asked))
        others = (
            each for each in read_jsonl(data / "rated-en" / "train.jsonl") if known.isdisjoint(texts(each))
        )
        source = site.write(home / "others.jsonl", others)
    predicting.run("import", name, source, "--split", "train")
    predicting.run("train", name, "--model", "fast")
    command = [*predicting.MARUBATSU, "predict", name, str(site.write(home / "asked.jsonl", asked))]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return {row["id"]: row["scores"] for row in map(json.loads, lines)}


DESIGNS = [
    "One vote on a random sample",
    "+ the order that goes round the dialogues",
    "+ people spread evenly",
    "+ the judge",
    "10% voted three times, no judge",
    "10% voted three times, with the judge",
]
WITH_AGREEMENT = Rules(full_share=10)


def _random_votes(study: Study, contexts: np.ndarray, count: int, random: Random) -> np.ndarray:
    """Shaped (contexts, count, systems), from different people."""
    chosen = random.random((len(contexts), study.people.shape[1])).argsort(axis=1)[:, :count]
    return study.votes[contexts[:, None], chosen]


def _spread_evenly(study: Study, order: np.ndarray, counts: np.ndarray, random: Random) -> np.ndarray:
    """The scores, where each context goes to those of its people who have graded that system least."""
    load, scores = np.zeros(study.people.max() + 1), []
    for at, count, ties in zip(
        order, counts, random.random((len(order), study.people.shape[1])), strict=True
    ):
        people = study.people[at]
        chosen = (load[people] + ties).argsort()[:count]
        load[people[chosen]] += 1
        scores.append(study.votes[at, chosen].sum(axis=0) / count)
    return np.array(scores)


def squared_errors(study: Study, budgets: Sequence[int], random: Random) -> np.ndarray:
    """Of the systems' means against those of all the votes, by design and by the votes for a system."""
    salt, most = random.integers(10**9), max(budgets)  # the product draws from the ids, so they must vary
    keys = [f"{salt}:{key}" for key in study.keys]
    places = [parts.place(key, each.content) for key, each in zip(keys, study.graded, strict=True)]
    order, shuffled = np.argsort(places)[:most], random.permutation(len(keys))[:most]
    found = [
        [scores[:size].mean(axis=0) for size in budgets]
        for scores in (_random_votes(study, each, 1, random)[:, 0] for each in (shuffled, order))
    ]
    for counts in np.ones(most, int), np.array([parts.overlap(keys[at], 3, WITH_AGREEMENT) for at in order]):
        scores = _spread_evenly(study, order, counts, random)
        sizes = np.searchsorted(counts.cumsum(), budgets, side="right")
        found.append([scores[:size].mean(axis=0) for size in sizes])
        found.append([_with_judge(study, order[:size], scores[:size]) for size in sizes])
    return ((np.array(found) - study.votes.mean(axis=(0, 1))) ** 2).mean(axis=2)


def _with_judge(study: Study, contexts: np.ndarray, scores: np.ndarray) -> list[float]:
    part = np.full(study.judge.shape, np.nan)
    part[contexts] = scores
    return [
        powered_mean(own, said, study.dialogue).value for own, said in zip(part.T, study.judge.T, strict=True)
    ]


def usual_error(study: Study, contexts: int, random: Random) -> float:
    """The squared error of three votes on a random sample."""
    drawn = random.permutation(len(study.keys))[:contexts]
    found = _random_votes(study, drawn, 3, random).mean(axis=(0, 1))
    return float(((found - study.votes.mean(axis=(0, 1))) ** 2).mean())


def shares_needed(studies: list[Study], sizes: Sequence[int], replays: int) -> Iterator[str]:
    """A row for each design. The votes that match an error are read off between the budgets tried."""
    random = np.random.default_rng(2023)
    usual = [
        np.mean([usual_error(each, size, random) for each in studies for _ in range(5 * replays)])
        for size in sizes
    ]
    budgets = (
        np.geomspace(0.8 * min(sizes), 2.4 * max(sizes), 6).round().clip(max=len(studies[0].keys)).astype(int)
    )
    found = [squared_errors(each, budgets.tolist(), random) for each in studies for _ in range(replays)]
    for design, errors in zip(DESIGNS, np.mean(found, axis=0), strict=True):
        needed = np.exp(
            np.interp(-np.log(usual), -np.log(errors), np.log(budgets), left=np.nan, right=np.nan)
        )
        yield f"| {design} | " + " | ".join(f"{each:.0%}" for each in needed / 3 / np.array(sizes)) + " |"


def report_votes(data: Path, replays: int) -> None:
    from benchmarks import site

    with site.installation(postgres=False) as home:
        for name, sizes in (("DBDC2_ref", (50, 100, 150)), ("systems-en", (10, 15, 20))):
            rows = read_corpus(data, name)
            studies = studies_of(rows, judge_scores(data, name, rows, home))
            fits = [
                np.corrcoef(said, own)[0, 1]
                for each in studies
                for said, own in zip(each.judge.T, each.votes.mean(axis=1).T, strict=True)
            ]
            print(f"{name}: within a system, the judge correlates {np.mean(fits):.2f} with people's score")
            print(f"| Against three votes on so many contexts a system | {' | '.join(map(str, sizes))} |")
            print(*shares_needed(studies, sizes, replays), sep="\n", flush=True)
            print("The most that any judge could give, with one that knows the score of all the votes:")
            knowing = [replace(each, judge=each.votes.mean(axis=1)) for each in studies]
            print(*(row for row in shares_needed(knowing, sizes, replays) if "the judge" in row), sep="\n")


# The planner


def _compare(
    pair: list[tuple[Study, int]], shift: float, random: Random, dialogues: int, votes: int
) -> Contrast:
    """A new study of two systems, from dialogues that are drawn with replacement. The first gains `shift`."""
    is_paired, columns = pair[0][0] is pair[1][0], []
    count = dialogues if is_paired else -(-dialogues // 2)
    for system, (study, column) in enumerate(pair):
        if not (system and is_paired):
            turns = np.argsort(study.dialogue, kind="stable").reshape(study.dialogue.max() + 1, -1)
            drawn = turns[random.integers(len(turns), size=count)].ravel()
            cast = _random_votes(study, drawn, votes, random)
        own, at = cast[..., column], np.arange(len(drawn)) + (0 if is_paired else system * len(drawn))
        noise = own.var(axis=1, ddof=1) if votes > 1 else at * np.nan
        scores = own.mean(axis=1) + shift * (system == 0)
        columns.append((0 * at + system, at, at // turns.shape[1], scores[:, None], 0 * at + votes, noise))
    replies = Replies(["a", "b"], (-40, 40), *map(np.concatenate, zip(*columns, strict=True)))
    return contrast(System(replies, 0), System(replies, 1))


def replay_plan(
    studies: list[Study], pilot: int, difference: float, replays: int
) -> Iterator[tuple[float, float]]:
    """For one vote and for three: how often the difference is found, and the median of the planned votes."""
    random = np.random.default_rng(2023)
    systems = [(study, column) for study in studies for column in range(study.votes.shape[2])]
    pairs, found, planned = len(systems) * (len(systems) - 1) // 2, [], []
    for _ in range(replays):
        pair = [systems[at] for at in random.permutation(len(systems))[:2]]
        first, second = (study.votes[..., column].mean() for study, column in pair)
        compare = partial(_compare, pair, difference - first + second, random)
        seen = compare(pilot, 3).pilot
        assert seen
        both = designs(seen, difference, 0.8, pairs, None)
        tests = [compare(each["dialogues"], round(each["votes_per_reply"])).pair["p"] or 0 for each in both]
        found.append([p * pairs < 0.05 for p in tests])
        planned.append([each["votes"] for each in both])
    return zip(np.mean(found, axis=0), np.median(planned, axis=0), strict=True)


def report_planner(data: Path, replays: int) -> None:
    print("| Corpus | Pilot's dialogues | Difference | One vote: found, votes | Three votes: found, votes |")
    for name, differences in (("DBDC2_ref", (1, 2)), ("systems-en", (1, 3))):
        studies = studies_of(read_corpus(data, name), {})
        for pilot in (10, 30):
            for difference in differences:
                found = replay_plan(studies, pilot, difference, replays)
                cells = " | ".join(f"{power:.1%}, {votes:,.0f}" for power, votes in found)
                print(f"| {name} | {pilot} | {difference} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["coverage", "votes", "planner"])
    parser.add_argument("--replays", type=int, default=REPLAYS)
    options = parser.parse_args()
    if "coverage" in options.parts:
        report_coverage()
    if "votes" in options.parts:
        report_votes(options.data, options.replays)
    if "planner" in options.parts:
        report_planner(options.data, options.replays)
