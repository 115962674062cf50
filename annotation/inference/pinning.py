"""Trying the pinned cases while someone waits for a page or a reply."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from annotation.core.problems import Problem
from annotation.evaluation import pins
from annotation.evaluation.pins import Outcome, State
from annotation.inference import client
from annotation.kinds.records import Example, Prediction
from annotation.privacy.showing import Veil
from annotation.training.models import Run


class Check(NamedTuple):
    outcomes: list[Outcome]
    problem: Problem | None
    """Why some could not be tried."""


class TriedPin(TypedDict):
    id: int
    item: int | None
    text: str
    expected: Example | None
    expects_unsure: bool
    state: str
    prediction: Prediction | None
    was_trained_on: bool


def check(run: Run) -> Check:
    pinned, problem = pins.cases(run.project), None
    try:
        pins.try_on(run, pinned, lambda contents: [client.predict(run, each) for each in contents])
    except Problem as met:
        problem = met
    return Check(pins.outcomes(run, pinned), problem)


def describe(run: Run, outcomes: Sequence[Outcome]) -> list[TriedPin]:
    """With masked details hidden."""
    veil = Veil(run.project) if outcomes else None
    return [
        {
            "id": case.pin.pk,
            "item": case.pin.item_id,
            "text": run.project.kind.texts(veil.texts(case.content))[0],
            "expected": case.example and veil.record(veil.texts(case.example)),
            "expects_unsure": case.pin.expects_unsure,
            "state": state.value,
            "prediction": prediction and veil.prediction(prediction | {"id": f"pin:{case.pin.pk}"}),
            "was_trained_on": was_trained_on,
        }
        for case, state, prediction, was_trained_on in outcomes
        if veil
    ]


def counts(outcomes: Sequence[Outcome]) -> dict[str, int]:
    by_state = {state.value: sum(each.state == state for each in outcomes) for state in State}
    return by_state | {"all": len(outcomes), "trained_on": sum(each.was_trained_on for each in outcomes)}
