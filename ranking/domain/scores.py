"""From votes to scores (Inaba and Takahashi, 3.1).

An answer is `{"grades": [...]}`, and a label `{"candidates": [...]}`. Both run parallel to the item's
candidates, with None where there is nothing.
"""

from collections.abc import Sequence

from annotation.domain import Json
from annotation.domain.judgments import Judgments, Status, Verdict
from annotation.domain.survey import Observations
from ranking.domain.rules import CIRCLE, CROSS, TRIANGLE, Rules


def score_votes(votes: Sequence[str], rules: Rules) -> Json | None:
    """A candidate's label. Too few votes give none, which is not the same as a bad one."""
    if len(votes) < rules.min_votes:
        return None
    circles = votes.count(CIRCLE)
    total = (
        rules.weight_o * circles
        + rules.weight_t * votes.count(TRIANGLE)
        + rules.weight_x * votes.count(CROSS)
    )
    return {
        "score": total / len(votes),
        "correct": 100 * circles >= rules.threshold * len(votes),
        "circle_share": circles / len(votes),
    }


def votes_on(judgments: Judgments, index: int) -> dict[str, str]:
    return {name: grade for name, answer in judgments.answers.items() if (grade := answer["grades"][index])}


def final_of(judgments: Judgments, index: int) -> Json | None:
    return judgments.final["candidates"][index] if judgments.final else None


def merge(judgments: Judgments, rules: Rules) -> Verdict:
    labels = [
        final_of(judgments, index) or score_votes(list(votes_on(judgments, index).values()), rules)
        for index in range(len(judgments.content["candidates"]))
    ]
    scored = [label for label in labels if label]
    correct = sum(label["correct"] for label in scored)
    tallies = {
        "scored": len(scored),
        "correct": correct,
        "short_of_votes": len(labels) - len(scored),
        "without_correct": int(bool(scored) and not correct),
        "passes": sum(answer.get("pass", False) for answer in judgments.answers.values()),
    }
    return Verdict(Status.LABELLED if scored else Status.WAITING, {"candidates": labels}, tallies)


def decide(answer: Json, final: Json | None, rules: Rules) -> Json:
    """Each grade becomes the label that everyone giving it would make."""
    weights = {CIRCLE: rules.weight_o, TRIANGLE: rules.weight_t, CROSS: rules.weight_x}
    labels = [grade and {"score": weights[grade], "correct": grade == CIRCLE} for grade in answer["grades"]]
    earlier = final["candidates"] if final else labels
    return {"candidates": [label or old for label, old in zip(labels, earlier, strict=True)]}


def observe(judgments: Judgments) -> Observations:
    units = [votes_on(judgments, index) for index in range(len(judgments.content["candidates"]))]
    return Observations(
        units, passes={name for name, answer in judgments.answers.items() if answer.get("pass")}
    )
