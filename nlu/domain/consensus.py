"""How an utterance's answers add up."""

from annotation.domain.judgments import Judgments, Verdict
from annotation.domain.survey import Observations
from nlu.domain import majority
from nlu.domain.rules import Rules
from nlu.domain.spans import as_spans


def merge(judgments: Judgments, overlap: int, rules: Rules) -> Verdict:
    return majority.merge(judgments, overlap)


def seats_needed(judgments: Judgments, overlap: int, rules: Rules) -> int:
    return overlap


def observe(judgments: Judgments) -> Observations:
    answers = judgments.answers.items()
    return Observations(
        units=[{name: answer["intent"] for name, answer in answers if "intent" in answer}],
        spans={
            name: {(span.label, span[:2]) for span in as_spans(answer["slots"])}
            for name, answer in answers
            if "slots" in answer
        },
    )
