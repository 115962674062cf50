"""Pinned cases, and a run's threshold."""

from typing import Literal

from django.shortcuts import get_object_or_404

from annotation.api.bodies import Body, Id, Query
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, operation, resource
from annotation.api.replies import OfKind, Reply
from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.evaluation import pins, thresholds
from annotation.forms.inference import ThresholdForm
from annotation.inference import pinning, promoting
from annotation.training.runs import finished_runs


class Pinned(Reply):
    id: int


class TriedPin(Pinned):
    item: int | None
    text: str
    expected: OfKind | None
    expects_unsure: bool
    state: Literal["broken", "untried", "unlabelled", "holds"]
    prediction: OfKind | None
    was_trained_on: bool


class TriedPins(Reply):
    run: int
    pins: list[TriedPin]


class Accuracy(Reply):
    value: float | None
    low: float | None
    high: float | None


class AtThreshold(Reply):
    threshold: float
    coverage: float
    """The share of the dev items that are not unsure."""
    accuracy: Accuracy


class Tradeoff(Reply):
    threshold: float | None
    """Null for a model that never says `unsure`."""
    is_chosen: bool
    items: int
    points: list[AtThreshold]


class NewPin(Body):
    item: Id | None = None
    record: Json | None = None
    """In place of an item: a native record with its right label."""
    unsure: bool = False
    """The record has no label, and must be unsure."""


class OfRun(Query):
    run: Id | None = None
    """Instead of the live one."""


@fields_of(ThresholdForm)
class NewThreshold(FormBody):
    pass


@operation(TriedPins)
def tried_pins(call: Call, query: OfRun) -> Json:
    """How a run does on the pinned cases, the broken ones first."""
    run = promoting.run_to_use(call.project, query.run)
    return {"run": run.pk, "pins": pinning.describe(run, pinning.check(run).outcomes)}


@operation(Pinned, status=201)
def pin(call: Call, body: NewPin) -> Json:
    """Pin an item or a record, as a case that must never break."""
    if body.item is not None and body.record is None and not body.unsure:
        return {"id": pins.pin_item(get_object_or_404(call.project.items, pk=body.item)).pk}
    if body.record is None or body.item is not None:
        raise Problem("Give either “item” or “record”.")
    with located(field="record"):
        return {"id": pins.pin_record(call.project, body.record, body.unsure).pk}


@operation()
def unpin(call: Call, pk: int) -> None:
    """An item stays in the project."""
    get_object_or_404(call.project.pins, pk=pk).delete()


@operation(Tradeoff)
def threshold(call: Call, pk: int) -> thresholds.Tradeoff:
    """Below which chance the run is unsure, and what other thresholds would give on dev."""
    return thresholds.tradeoff(get_object_or_404(finished_runs(call.project), pk=pk))


@operation(Tradeoff)
def set_threshold(call: Call, pk: int, body: NewThreshold) -> thresholds.Tradeoff:
    """It applies at once, also to a live run. Later runs of the same model start from it."""
    run = get_object_or_404(finished_runs(call.project), pk=pk)
    thresholds.choose(run, body.fill(ThresholdForm()).cleaned_data["threshold"], call.user)
    return thresholds.tradeoff(run)


ROUTES = [
    resource("projects/<str:slug>/pins/", "pins", get=tried_pins, post=pin),
    resource("projects/<str:slug>/pins/<int:pk>/", "pin", delete=unpin),
    resource("projects/<str:slug>/runs/<int:pk>/threshold/", "threshold", get=threshold, put=set_threshold),
]
