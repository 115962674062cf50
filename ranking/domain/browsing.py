"""A context in the list of items."""

from statistics import multimode
from typing import NamedTuple

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.kinds.browsing import Facets, disagreement
from annotation.kinds.judgments import Verdict
from ranking.domain.finals import grade_of
from ranking.domain.rules import GRADES, SYMBOLS, Rules
from ranking.domain.scores import ballots, finals_of
from ranking.domain.types import Graded, Label, Layout, Turn


class Reply(NamedTuple):
    id: str
    text: str
    system: str
    votes: str
    """Such as ○○×."""
    grades: list[str]
    is_final: bool
    score: float | None

    @property
    def grade(self) -> str:
        """Empty if it has no label, or if grades tie."""
        return self.grades[0] if len(self.grades) == 1 else ""

    @property
    def symbol(self) -> str:
        return SYMBOLS.get(self.grade, "·")


class Row(NamedTuple):
    turns: list[tuple[int, Turn]]
    """The last two, with their places."""
    replies: list[Reply]


def facets(judgments: Graded, verdict: Verdict[Label], rules: Rules) -> Facets:
    grades = {grade for each in leading_grades(judgments, verdict, rules).values() for grade in each}
    scores = [label["score"] for label in verdict.label["candidates"].values()]
    return Facets(
        [(grade, "") for grade in sorted(grades)],
        disagreement(votes.values() for votes in ballots(judgments).values()),
        min(scores, default=None),
        max(scores, default=None),
    )


def leading_grades(judgments: Graded, verdict: Verdict[Label], rules: Rules) -> dict[str, list[str]]:
    """For each labelled candidate its final grade, or those with the most votes."""
    finals, votes = finals_of(judgments), ballots(judgments)
    return {
        key: [grade_of(finals[key], rules)] if key in finals else multimode(votes[key].values())
        for key in verdict.label["candidates"]
    }


def row(record: Json, judgments: Graded, verdict: Verdict[Label], rules: Rules) -> Row:
    grades, finals = leading_grades(judgments, verdict, rules), finals_of(judgments)
    replies = [
        Reply(
            shown["id"],
            shown["text"],
            shown.get("system", ""),
            "".join(SYMBOLS[grade] for grade in sorted(votes.values(), key=GRADES.index)),
            grades.get(key, []),
            key in finals,
            shown.get("score"),
        )
        for shown, (key, votes) in zip(record["candidates"], ballots(judgments).items(), strict=True)
    ]
    return Row(list(enumerate(judgments.content["context"]))[-2:], replies)


def lay_out_correction(record: Json, judgments: Graded, verdict: Verdict[Label], sent: Json) -> Layout:
    grades = sent.get("grades")
    if sent.keys() != {"grades"} or not grades or not isinstance(grades, dict):
        raise Problem("A correction has “grades”, with a grade for each candidate that it changes.")
    pairs = zip(record["candidates"], judgments.content["candidates"], strict=True)
    own = {shown["id"]: stored["id"] for shown, stored in pairs}
    if strangers := grades.keys() - own.keys():
        raise Problem("“{id}” is not the id of one of this item's candidates.", id=min(strangers)[:40])
    return {
        "order": [own[key] for key in grades],
        "ids": list(grades),
        "page_size": len(grades),
        "is_review": True,
    }
