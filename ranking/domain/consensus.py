"""How a context's answers add up."""

from annotation.domain.judgments import Judgments, Verdict
from ranking.domain import finds, scores
from ranking.domain.rules import Rules

seats_needed = finds.seats_needed
observe = scores.observe


def merge(judgments: Judgments, overlap: int, rules: Rules) -> Verdict:
    return scores.merge(judgments, rules)
