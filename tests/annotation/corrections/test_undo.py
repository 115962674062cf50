"""Recorded corrections, and taking them back."""

import pytest

from annotation.core.problems import Problem
from annotation.corrections import deciding
from annotation.corrections.recording import Correction, correcting
from annotation.corrections.undoing import undo
from annotation.privacy import choosing
from annotation.projects.models import Item
from annotation.quality.gold_items import make_gold
from annotation.quality.reviewing import flag
from annotation.work.models import Answer
from nlu import relabelling
from tests.samples import span, utterance


class Trial(Correction):
    name, caption = "trial-correction", "Trying"


def put(project, key, **state):
    with correcting(project, Trial, None) as correction:
        correction.put({Item.objects.get(key=key).pk: state})
    return correction.change


@pytest.fixture
def project(load):
    voted = [{"annotator": name, "intent": "Weather", "slots": [span(0, 2)]} for name in "abc"]
    final = utterance("final", "奈良の宿", intent="Hotel", slots=[span(0, 2)])
    return load([utterance("voted", annotations=voted), final, utterance("open", "秋田の雨")])


@pytest.fixture
def decide(project, annotator):
    annotator(project, "r", "reviewer")
    member = project.members.get(name="r")
    return lambda key, intent: deciding.decide(project.items.get(key=key), member, {"intent": intent})


def test_an_undo_brings_back_label_source_seats_and_flags(project, decide, export):
    before, seats = export(), project.assignments.count()
    flag(project.items.get(key="open"), project.members.get(name="r"), "?")
    for change in [decide("voted", "Hotel"), decide("final", "Weather"), decide("open", "Hotel")]:
        undone = undo(change)
        assert (change.count, undone.count, undone.left_alone) == (1, 1, 0)
    assert (export(), project.assignments.count()) == (before, seats)
    assert project.items.get(key="final").decision.source == "imported"
    assert project.items.get(key="open").flags.get().is_open


def test_later_work_is_left_alone_until_it_is_undone_too(project, decide, export):
    before = export()
    first, second, third = (decide("final", intent) for intent in ("Weather", "Hotel", "Weather"))
    assert decide("final", "Weather") is None
    assert (undo(first).left_alone, export()[1]["intent"]) == (1, "Weather")
    assert [undo(change).count for change in (third, second, first)] == [1, 1, 1]
    assert export() == before
    with pytest.raises(Problem, match="already undone"):
        undo(first)


def test_an_undo_can_be_undone(project, decide, export):
    change = decide("final", "Weather")
    after = export()
    undo(undo(change))
    assert export() == after
    assert (undo(change).count, export()[1]["intent"]) == (1, "Hotel")


def test_a_text_and_its_moved_answers_come_back_masked_and_searchable(project, export):
    before, seats = export(), project.assignments.counted().values_list("pk", flat=True)
    moved = {"value": {"intent": "Weather", "slots": [span(3, 5)]}, "state": "submitted"}
    answers = {str(pk): moved for pk in seats}
    change = put(project, "voted", content={"text": "明日の札幌 090-1234-5678"}, answers=answers)
    choosing.mask(project, project.items.all())
    assert export()[0]["slots"] == [span(3, 5)] and "1234" not in export()[0]["text"]
    undo(change)
    assert (export(), Answer.objects.count()) == (before, 9)
    assert project.items.filter(search_text__contains="天気", privacy="clean").count() == 1


def test_a_label_is_not_put_back_onto_another_text(project, decide):
    change = decide("final", "Weather")
    put(project, "final", content={"text": "宿"})
    assert undo(change).left_alone == 1


def test_gold_follows_and_a_renamed_label_is_no_later_work(project, decide):
    make_gold(project.items.get(key="final"))
    change = decide("final", "Weather")
    relabelling.update(project.intents.get(name="Hotel"), "Inn")
    relabelling.update(project.intents.get(name="Weather"), "Sky")
    assert (project.gold.get().value["intent"], undo(change).count) == ("Sky", 1)
    assert (
        project.gold.get().value["intent"] == project.items.get(key="final").decision.value["intent"] == "Inn"
    )


def test_a_withdrawal_and_an_addition_are_undone(project, export):
    before = export()
    choosing.withdraw_alone(project, project.items.all())
    assert (undo(project.changes.get()).count, export()) == (3, before)
    with correcting(project, Trial, None) as correction:
        correction.added([project.items.get(key="open").pk])
    undo(correction.change)
    assert export() == before[:2]
