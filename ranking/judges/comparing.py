"""A judge set against people, on the replies that both have graded."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from statistics import fmean
from typing import TypedDict, TypeVar

import numpy as np

from annotation.core.batches import batched
from annotation.quality.verdicts import Merged, all_verdicts
from annotation.stats.agreement import Coincidences
from annotation.stats.means import mean
from ranking.domain.finals import grade_of
from ranking.domain.rules import CIRCLE, CROSS, GRADES, Rules
from ranking.domain.scores import ballots, finals_of
from ranking.domain.types import Turn
from ranking.judges.models import Judge
from ranking.judges.reading import Said, digests, said_of, taught_items

WORST, LENGTH_BANDS, TURNS_SHOWN = 20, 4, 4
_SCALE = GRADES[::-1]

K = TypeVar("K", str, int)


class Alpha(TypedDict):
    replies: int
    nominal: float | None
    ordinal: float | None


class Bias(TypedDict):
    """Mean scores. `value` is the judge's less the people's, with a 95% interval over dialogues."""

    name: str
    replies: int
    people: float
    judge: float
    value: float | None
    low: float | None
    high: float | None


class Disagreement(TypedDict):
    item: int
    id: str
    context: list[Turn]
    """Its last turns."""
    reply: str
    system: str
    votes: list[str]
    grade: str
    difference: float


class Comparison(TypedDict):
    replies: int
    taught: int
    """Replies left out, since the judge was trained or prompted with their items."""
    judge_alpha: Alpha
    """The judge with each person, on the replies that `people_alpha` has, if it has any."""
    people_alpha: Alpha
    confusion: dict[str, dict[str, int]]
    """Votes, by the person's grade and then the judge's."""
    overall: Bias | None
    by_system: list[Bias]
    by_length: list[Bias]
    worst: list[Disagreement]


@dataclass(frozen=True, slots=True)
class _Reply:
    item: int
    candidate: str
    digest: str
    dialogue: str
    system: str
    length: int
    votes: tuple[str, ...]
    people: float
    """Their score."""
    said: Said


def compare(judge: Judge) -> Comparison:
    taught, weights = taught_items(judge), judge.project.rules.weights
    both = list(_graded_by_both(judge))
    replies = [reply for reply in both if reply.item not in taught]
    if not judge.gives_grades:
        replies = _with_grades(replies)
    # Twins and copies share their votes, which must count once.
    once = list({(reply.digest, reply.votes, reply.said.grade): reply for reply in replies}.values())
    shared = [reply for reply in once if len(reply.votes) > 1]
    pairs = Counter((vote, reply.said.grade) for reply in once for vote in reply.votes)
    return {
        "replies": len(replies),
        "taught": len(both) - len(replies),
        "judge_alpha": _alpha(shared or once, _with_the_judge),
        "people_alpha": _alpha(shared, _among_people),
        "confusion": {vote: {grade: pairs[vote, grade] for grade in GRADES} for vote in GRADES},
        "overall": _bias("", replies, weights) if replies else None,
        "by_system": [_bias(name, own, weights) for name, own in _by(replies, lambda r: r.system) if name],
        "by_length": [_bias(name, own, weights) for name, own in _by_length(replies)],
        "worst": _worst(judge, once, weights),
    }


def _graded_by_both(judge: Judge) -> Iterator[_Reply]:
    project, rules = judge.project, judge.project.rules
    for batch in batched(all_verdicts(project, project.items.all())):
        said = said_of(judge, [merged.item for merged in batch])
        for merged in batch:
            if own := said[merged.item.pk]:
                yield from _replies_of(merged, own, rules)


def _replies_of(merged: Merged, said: Mapping[str, Said], rules: Rules) -> Iterator[_Reply]:
    """A final label stands in for the votes where there are none."""
    item, judgments, verdict = merged
    votes, finals, texts = ballots(judgments), finals_of(judgments), digests(item)
    for candidate in item.content["candidates"]:
        key = candidate["id"]
        grades = tuple(votes[key].values()) or ((grade_of(finals[key], rules),) if key in finals else ())
        if grades and key in said and not said[key].is_missing:
            label = verdict.label["candidates"].get(key)
            score = label["score"] if label else fmean(map(rules.weights.__getitem__, grades))
            system, length = candidate.get("system", ""), len(candidate["text"])
            yield _Reply(
                item.pk, key, texts[key], item.group_digest, system, length, grades, score, said[key]
            )


def _with_grades(replies: Sequence[_Reply]) -> list[_Reply]:
    """Cut the scores so that each grade is as common as among people's votes. Equal scores stay together."""
    from scipy.stats import rankdata  # slow to import

    ranks = rankdata([reply.said.score for reply in replies]) - 0.5
    amounts = [sum(reply.votes.count(grade) / len(reply.votes) for reply in replies) for grade in _SCALE]
    places = np.searchsorted(np.cumsum(amounts)[:-1], ranks, side="right")
    return [replace(reply, said=Said(_SCALE[place])) for reply, place in zip(replies, places, strict=True)]


def _among_people(reply: _Reply) -> Iterable[Sequence[str]]:
    return [reply.votes]


def _with_the_judge(reply: _Reply) -> Iterable[Sequence[str]]:
    """One pair for each vote, so that people's agreement with each other is no credit to the judge."""
    return [(vote, reply.said.grade) for vote in reply.votes]


def _alpha(replies: Sequence[_Reply], units_of: Callable[[_Reply], Iterable[Sequence[str]]]) -> Alpha:
    coincidences = Coincidences()
    for unit, times in Counter(tuple(unit) for reply in replies for unit in units_of(reply)).items():
        counts = Counter(unit)
        for grade in unit:
            coincidences.add_voice(grade, counts, times / (len(unit) - 1))
    found = coincidences.figures(_SCALE)
    return {"replies": len(replies), "nominal": found["alpha_nominal"], "ordinal": found["alpha_ordinal"]}


def _by(replies: Iterable[_Reply], key: Callable[[_Reply], K]) -> list[tuple[K, list[_Reply]]]:
    groups: dict[K, list[_Reply]] = defaultdict(list)
    for reply in replies:
        groups[key(reply)].append(reply)
    return [(name, groups[name]) for name in sorted(groups)]


def _by_length(replies: Sequence[_Reply]) -> Iterator[tuple[str, list[_Reply]]]:
    """In bands of about equal size, each named by its range of characters."""
    lengths = sorted(reply.length for reply in replies)
    for _, own in _by(
        replies, lambda reply: LENGTH_BANDS * bisect_left(lengths, reply.length) // len(lengths)
    ):
        least, most = min(reply.length for reply in own), max(reply.length for reply in own)
        yield f"{least}–{most}" if least < most else str(least), own


def _bias(name: str, replies: Sequence[_Reply], weights: Mapping[str, float]) -> Bias:
    judged = np.array([weights[reply.said.grade] for reply in replies])
    people = np.array([reply.people for reply in replies])
    _, dialogues = np.unique([reply.dialogue for reply in replies], return_inverse=True)
    gap = mean(judged - people, dialogues).difference(span=weights[CIRCLE] - weights[CROSS])
    return {
        "name": name,
        "replies": len(replies),
        "people": float(people.mean()),
        "judge": float(judged.mean()),
        "value": gap["value"],
        "low": gap["low"],
        "high": gap["high"],
    }


def _worst(judge: Judge, replies: Sequence[_Reply], weights: Mapping[str, float]) -> list[Disagreement]:
    """Among equals, those with more votes come first. None has a grade that all people gave too."""

    def gap(reply: _Reply) -> float:
        return weights[reply.said.grade] - reply.people

    differing = (reply for reply in replies if set(reply.votes) != {reply.said.grade})
    worst = nlargest(WORST, differing, key=lambda reply: (abs(gap(reply)), len(reply.votes)))
    items = judge.project.items.in_bulk([reply.item for reply in worst])
    return [
        {
            "item": item.pk,
            "id": item.envelope["id"],
            "context": item.content["context"][-TURNS_SHOWN:],
            "reply": candidate["text"],
            "system": reply.system,
            "votes": sorted(reply.votes),
            "grade": reply.said.grade,
            "difference": gap(reply),
        }
        for reply in worst
        if (item := items.get(reply.item))
        for candidate in item.content["candidates"]
        if candidate["id"] == reply.candidate
    ]
