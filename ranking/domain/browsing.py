"""What a context is found by."""

from statistics import multimode

from annotation.kinds.browsing import Facets, disagreement
from annotation.kinds.judgments import Verdict
from ranking.domain.finals import grade_of
from ranking.domain.rules import Rules
from ranking.domain.scores import ballots, finals_of
from ranking.domain.types import Graded, Label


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
