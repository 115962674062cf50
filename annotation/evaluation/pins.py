"""The cases that must never break, and how a run does on them."""

import json
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from django.db import transaction

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.splits import TRAIN, digest, group_of_text
from annotation.evaluation.models import Pin, PinPrediction
from annotation.evaluation.thresholds import marking
from annotation.evaluation.trials import snapshot_of
from annotation.kinds.analysis import Background, Tally
from annotation.kinds.judgments import Status
from annotation.kinds.records import Content, Example, Prediction
from annotation.projects.models import Item, Project
from annotation.quality.verdicts import verdicts_of
from annotation.training.models import Run
from annotation.training.snapshots import stored_rows

MOST_PINS = 500

Predict = Callable[[list[Content]], list[Prediction]]
"""By the predictor for a page, and by a child process for a command or a worker."""


class State(StrEnum):
    """From the worst."""

    BROKEN = "broken"
    UNTRIED = "untried"
    UNLABELLED = "unlabelled"
    HOLDS = "holds"


class Case(NamedTuple):
    pin: Pin
    content: Content
    example: Example | None
    """None while its item has no label."""


class Outcome(NamedTuple):
    case: Case
    state: State
    prediction: Prediction | None = None
    was_trained_on: bool = False


def pin_item(item: Item) -> Pin:
    return _store(item.project, f"item {item.pk}", {"item": item})


def pin_record(project: Project, record: Json, expects_unsure: bool = False) -> Pin:
    """A native record with its right label, or none if it must be unsure. It replaces its earlier pin."""
    kind = project.kind
    content, (judgments, _) = kind.inference.content_of(record), kind.parse(record)
    verdict = kind.consensus.merge(judgments, 1, project.rules)
    if expects_unsure == (verdict.status == Status.LABELLED):
        raise Problem("A pinned record needs either its right label or “unsure”, and not both.")
    known = kind.names.labels_of(project, with_former=True) if kind.names else None
    if known is not None and (unknown := set(kind.formats.labels_in(verdict.label)) - known):
        raise Problem("“{name}” is not a label of this project.", name=min(unknown)[1])
    values = {
        "content": content,
        "example": kind.example(content, verdict.label),
        "expects_unsure": expects_unsure,
    }
    return _store(project, json.dumps(kind.identity(content)), values)


@transaction.atomic
def _store(project: Project, about: str, values: Json) -> Pin:
    project.lock()
    if project.pins.exclude(key=digest(about)).count() >= MOST_PINS:
        raise Problem("A project may have {limit} pinned cases. Unpin some first.", limit=MOST_PINS)
    return project.pins.update_or_create(defaults=values, key=digest(about))[0]


def cases(project: Project) -> list[Case]:
    """Newest first. The pin of a withdrawn item rests until the item is brought back."""
    pins, kind = list(project.pins.all()), project.kind
    if not pins:
        return []
    rename = kind.current_names(project)
    items = list(project.items.filter(pk__in=[pin.item_id for pin in pins if pin.item_id]))
    of_item = {
        item.pk: (
            item.content,
            kind.example(item.content, verdict.label) if verdict.status == Status.LABELLED else None,
        )
        for item, _, verdict in verdicts_of(project, items)
    }
    return [
        Case(pin, *of_item[pin.item_id]) if pin.item_id else Case(pin, pin.content, rename(pin.example))
        for pin in pins
        if not pin.item_id or pin.item_id in of_item
    ]


def try_on(run: Run, pinned: Sequence[Case], predict: Predict) -> None:
    """Predict the cases that are new to the run, or whose text has changed."""
    stored = _predictions(run, pinned)
    if not (due := [case for case in pinned if case.pin.pk not in stored]):
        return
    project, kind = run.project, run.project.kind
    predictions = predict([{**case.content, "id": case.pin.key} for case in due])
    rows = stored_rows(f"{snapshot_of(run).folder}/{TRAIN}.jsonl")
    learnt = {group_of_text(kind.default_group(row)) for row in rows}
    with transaction.atomic():
        project.lock()  # a pin or the run may have been deleted meanwhile
        still_there = set(project.pins.filter(project__runs=run).values_list("pk", flat=True))
        PinPrediction.objects.bulk_create(
            [
                PinPrediction(
                    pin=case.pin,
                    run=run,
                    digest=_digest(case),
                    value=prediction,
                    was_trained_on=group_of_text(kind.default_group(case.content)) in learnt,
                )
                for case, prediction in zip(due, predictions, strict=True)
                if case.pin.pk in still_there
            ],
            update_conflicts=True,
            unique_fields=["pin", "run"],
            update_fields=["digest", "value", "was_trained_on"],
        )


def outcomes(run: Run, pinned: Sequence[Case]) -> list[Outcome]:
    """As far as the run has been tried on them, the worst first."""
    if not pinned:
        return []
    project, stored = run.project, _predictions(run, pinned)
    rename, mark = project.kind.current_names(project), marking(run)
    found = []
    for case in pinned:
        if row := stored.get(case.pin.pk):
            prediction = mark(rename(row.value))
            found.append(Outcome(case, _state(project, case, prediction), prediction, row.was_trained_on))
        else:
            found.append(Outcome(case, State.UNTRIED if case.example else State.UNLABELLED))
    return sorted(found, key=lambda each: list(State).index(each.state))


def at_risk(found: Sequence[Outcome]) -> list[Outcome]:
    return [each for each in found if each.state in (State.BROKEN, State.UNTRIED)]


def _state(project: Project, case: Case, prediction: Prediction) -> State:
    """A right but unsure prediction breaks a case too, since the dialogue system would not act on it."""
    kind, is_unsure = project.kind, prediction.get("unsure", False)
    if case.pin.expects_unsure:
        return State.HOLDS if is_unsure else State.BROKEN
    tally: Tally = (
        kind.analysis.tally(case.example, prediction, Background(project.rules)) if case.example else {}
    )
    if (kind.analysis.DECISIVE,) not in tally:
        return State.UNLABELLED
    right, judged = tally[kind.analysis.DECISIVE,]
    is_dodged = is_unsure and (kind.inference.SURE_OF,) in tally
    return State.HOLDS if right == judged and not is_dodged else State.BROKEN


def _predictions(run: Run, pinned: Sequence[Case]) -> dict[int, PinPrediction]:
    digests = {case.pin.pk: _digest(case) for case in pinned}
    rows = PinPrediction.objects.filter(run=run, pin__in=list(digests))
    return {row.pin_id: row for row in rows if row.digest == digests[row.pin_id]}


def _digest(case: Case) -> str:
    return digest(json.dumps(case.content, sort_keys=True))
