"""From votes to scores (Inaba and Takahashi, 3.1)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import ceil, inf

from annotation.kinds.adaptive import Poll
from annotation.kinds.judgments import CONTESTED, Status, Verdict
from annotation.kinds.survey import Observations
from annotation.stats.reliability import Votes
from ranking.domain.finals import label_of
from ranking.domain.rules import CIRCLE, CROSS, GRADES, TRIANGLE, Rules
from ranking.domain.systems import compares, twins
from ranking.domain.types import CandidateFinal, CandidateLabel, Content, Graded, Label


def score_votes(votes: Iterable[str], rules: Rules) -> CandidateLabel:
    """A candidate's label, by the paper's formula."""
    grades = list(votes)
    return _label({grade: grades.count(grade) for grade in GRADES}, rules)


def _label(amounts: Mapping[str, float], rules: Rules) -> CandidateLabel:
    """From the votes for each grade, or from each grade's chance of being the true one."""
    circles, triangles, crosses = (amounts.get(grade, 0) for grade in GRADES)
    total = circles + triangles + crosses
    return {
        "score": (rules.weight_o * circles + rules.weight_t * triangles + rules.weight_x * crosses) / total,
        "correct": 100 * circles >= rules.threshold * total,
        "circle_share": circles / total,
    }


def poll(votes: Votes, rules: Rules) -> Poll:
    """Whether a candidate is correct. △ against × is no disagreement about that."""
    choices = {name: grade == CIRCLE for name, grade in votes.items()}
    spare = 100 * sum(choices.values()) - rules.threshold * len(choices)
    if spare >= 0:  # each vote that is no ○ uses up `threshold` of it
        return Poll(choices, spare // rules.threshold)
    return Poll(choices, ceil(-spare / (100 - rules.threshold)) - 1 if rules.threshold < 100 else inf)


def ballots(judgments: Graded) -> dict[str, dict[str, str]]:
    """Each candidate's votes by annotator, in the order of the content. Twins share theirs."""
    votes: dict[str, dict[str, str]] = {each["id"]: {} for each in judgments.content["candidates"]}
    for name, answer in judgments.answers.items():
        for key, grade in answer["grades"].items():
            votes[key][name] = grade
    return _shared_by_twins(judgments.content, votes)


def reasons_of(judgments: Graded) -> dict[str, dict[str, str]]:
    """As `ballots`, with the reasons for those △ and × that have one."""
    said: dict[str, dict[str, str]] = {each["id"]: {} for each in judgments.content["candidates"]}
    for name, answer in judgments.answers.items():
        for key in answer["grades"]:
            said[key][name] = answer.get("reasons", {}).get(key, "")
    shared = _shared_by_twins(judgments.content, said)
    return {key: {name: reason for name, reason in own.items() if reason} for key, own in shared.items()}


def _shared_by_twins(content: Content, said: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """What each annotator said of each candidate, or else of another system's with the same text."""
    first = twins(content) if compares(content) else {}
    if len(set(first.values())) == len(first):
        return said
    pooled: dict[str, dict[str, str]] = {}
    for key, own in said.items():
        pooled[first[key]] = own | pooled.get(first[key], {})
    return {key: dict(sorted((pooled[first[key]] | own).items())) for key, own in said.items()}


def finals_of(judgments: Graded) -> dict[str, CandidateFinal]:
    finals = judgments.final["candidates"] if judgments.final else {}
    if not (finals and compares(judgments.content)):
        return finals
    first = twins(judgments.content)
    pooled = {first[key]: finals[key] for key in reversed(first) if key in finals}
    return {key: finals.get(key, pooled[twin]) for key, twin in first.items() if twin in pooled}


def passers(judgments: Graded) -> list[str]:
    return [name for name, answer in judgments.answers.items() if answer.get("pass")]


def merge(
    judgments: Graded,
    rules: Rules,
    overlap: int = 0,
    weigh: Callable[[Votes], Mapping[str, float]] | None = None,
) -> Verdict[Label]:
    finals, labels, contested = finals_of(judgments), dict[str, CandidateLabel](), 0
    needed, adapts = votes_needed(judgments, overlap, rules), rules.adapts(judgments)
    for key, votes in ballots(judgments).items():
        if key in finals:
            labels[key] = label_of(finals[key], rules)
        # Too few votes give no label, which is not the same as a bad one.
        elif len(votes) >= needed or (adapts and poll(votes, rules).may_stop(overlap)):
            labels[key] = _label(weigh(votes), rules) if weigh else score_votes(votes.values(), rules)
            contested += _is_contested(list(votes.values()))
    correct = sum(label["correct"] for label in labels.values())
    tallies = {
        "scored": len(labels),
        "correct": correct,
        "short_of_votes": len(judgments.content["candidates"]) - len(labels),
        CONTESTED: contested,
        "without_correct": int(bool(labels) and not correct),
        "passes": len(passers(judgments)),
    }
    return Verdict(Status.LABELLED if labels else Status.WAITING, {"candidates": labels}, tallies)


def votes_needed(judgments: Graded, overlap: int, rules: Rules) -> int:
    """A comparison takes as many as it pays for. Without systems, dev and test keep the full number."""
    is_comparison = compares(judgments.content)
    if rules.full_share < 100 and (is_comparison or judgments.for_training):
        return 1
    return min(rules.min_votes, overlap) if is_comparison and overlap else rules.min_votes


def _is_contested(votes: Sequence[str]) -> bool:
    """○ and × tie for the most votes. It has a score all the same."""
    return votes.count(CIRCLE) == votes.count(CROSS) >= votes.count(TRIANGLE)


def observe(judgments: Graded) -> Observations:
    """A reply that two systems wrote was graded once, and so counts once."""
    votes = ballots(judgments)
    units = [
        votes[key]
        for key, first in twins(judgments.content).items()
        if key == first or votes[key] != votes[first]
    ]
    return Observations(units, passes=set(passers(judgments)))
