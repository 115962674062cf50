"""Setting grades against gold. Honest people differ a lot, so by default only ○ against × is wrong."""

from collections.abc import Sequence

from annotation.kinds.gold import Check
from annotation.kinds.judgments import Verdict
from ranking.domain.finals import grade_of
from ranking.domain.rules import CIRCLE, CROSS, SYMBOLS, TRIANGLE, Rules
from ranking.domain.scores import ballots, finals_of
from ranking.domain.systems import compares, twins
from ranking.domain.types import Answer, Content, Graded, Label

OPPOSITE = {CIRCLE: CROSS, CROSS: CIRCLE}
MOST_OPPOSED = 0.2


def known_answer(judgments: Graded, verdict: Verdict[Label], rules: Rules) -> Answer | None:
    finals, votes = finals_of(judgments), ballots(judgments)
    agreed = {
        key: grade_of(finals[key], rules) if key in finals else _agreed_grade(list(votes[key].values()))
        for key in verdict.label["candidates"]
    }
    grades = {key: grade for key, grade in agreed.items() if grade}
    return {"grades": grades} if OPPOSITE.keys() & grades.values() else None


def _agreed_grade(votes: list[str]) -> str | None:
    """The grade of a majority that few people contradict outright."""
    grade = max(SYMBOLS, key=votes.count)
    opposed = sum(vote == OPPOSITE.get(grade) for vote in votes)
    return grade if 2 * votes.count(grade) > len(votes) and opposed < MOST_OPPOSED * len(votes) else None


def checks(content: Content, known: Answer, answer: Answer, strict: bool) -> list[Check]:
    """A known △ can only be missed under the strict rule, so it is no judgment otherwise."""
    first, candidates = twins(content), content["candidates"]
    if compares(content):  # practice shows these, and a system has the same place in every context
        candidates = sorted(candidates, key=lambda each: each["text"])
    return [
        Check(
            candidate["text"],
            SYMBOLS[given],
            SYMBOLS[expected],
            given == expected if strict else given != OPPOSITE[expected],
            sort=expected,
        )
        for candidate in candidates
        if first[candidate["id"]] == candidate["id"]
        and (expected := known["grades"].get(candidate["id"]))
        and (given := answer["grades"].get(candidate["id"]))
        and (strict or expected in OPPOSITE)
    ]


def constant_answers(known: Sequence[Answer]) -> dict[str, list[Answer]]:
    """One grade throughout; and △ beside the one ○ that a list requires, on each place in turn."""
    answers: dict[str, list[Answer]] = {
        symbol: [{"grades": dict.fromkeys(each["grades"], grade)} for each in known]
        for grade, symbol in SYMBOLS.items()
    }
    if any(len(each["grades"]) > 1 for each in known):
        answers["○△△…"] = [_with_one_circle(sorted(each["grades"]), turn) for turn, each in enumerate(known)]
    return answers


def _with_one_circle(ids: list[str], turn: int) -> Answer:
    return {"grades": {key: CIRCLE if at == turn % len(ids) else TRIANGLE for at, key in enumerate(ids)}}
