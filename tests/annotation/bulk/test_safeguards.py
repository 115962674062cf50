"""What keeps unchecked labels out of test and gold, and an action to what its preview showed."""

import pytest

from annotation.bulk.actions import PROMPTED_IN_GROUP, UNSEEN_IN_GROUP
from annotation.bulk.inconsistencies import find_groups
from annotation.bulk.planning import carry_out, plan_for
from annotation.bulk.settling import settle
from annotation.core.problems import Problem
from annotation.evaluation.comparing import compare
from annotation.quality.gold_items import make_gold
from annotation.work.models import Suggestion
from nlu.discovery.naming import NameGroup
from tests.annotation.bulk.conftest import Api
from tests.samples import labelled_utterances, span, utterance, with_splits
from tests.stored_runs import right, stored_run


def test_a_filters_label_becomes_gold_or_test_only_once_a_person_has_set_it(project, api):
    api.act("set_intent", "key=right", intent="Weather")
    item, ticked = project.items.get(key="right"), api.ticked("right")
    with pytest.raises(Problem, match="from a filter"):
        make_gold(item)
    assert api.preview("move", ticked, split="test")["count"] == 0
    assert api.preview("set_intent", "key=right", intent="Weather")["count"] == 0
    assert api.act("set_intent", ticked, intent="Weather")["count"] == 1
    assert api.act("move", ticked, split="test")["count"] == 1
    assert make_gold(item).value["intent"] == "Weather"


def test_an_update_of_another_part_leaves_a_filters_label_unchecked(project, api, load, records):
    api.act("set_intent", "key=right", intent="Weather")
    load([{"id": "right", "slots": [span(0, 2)]}], "--update")
    assert (records()["right"]["intent"], records()["right"]["slots"]) == ("Weather", [span(0, 2)])
    assert api.preview("move", "key=right", split="test")["count"] == 0
    load([{"id": "right", "intent": "Hotel"}], "--update")
    assert api.preview("move", "key=right", split="test")["count"] == 1


def test_settling_a_phrase_checks_no_intent(project, api):
    api.act("set_intent", "key=final", intent="Hotel")
    [group] = find_groups(project, "phrases")
    assert settle(api.person.member, "phrases", group.id, "tag-city").count == 1
    assert project.items.get(key="final").decision.source == "rule"


def test_gold_does_not_come_back_with_a_label_that_was_corrected_since(project, api):
    taken_back = api.undo(api.act("make_gold", "key=right", use="hidden"))
    api.act("set_intent", api.ticked("right"), intent="Weather")
    assert (api.undo(taken_back)["left_alone"], project.gold.count()) == (1, 0)


def test_an_empty_list_of_ticks_is_not_every_item(project, api):
    api.act("withdraw", "ids=", status=400)
    assert project.items.count() == 5


def test_one_preview_asks_for_more_votes_once(project, api):
    token = api.preview("more_votes", "key=voted", votes=2)["token"]
    api.act("more_votes", "key=voted", votes=2, token=token)
    api.act("more_votes", "key=voted", votes=2, token=token, status=400)
    assert project.assignments.filter(item__key="voted", state="open").count() == 2


def test_a_comparison_leaves_out_what_a_run_learnt_from_or_was_tuned_on(load, annotator):
    project = load(with_splits(labelled_utterances(70)), slug="q")
    api = Api(annotator(project, "boss", "researcher"))
    api.act("move", api.ticked("u20", "u21"), split="dev")
    first = stored_run(project, right)
    api.act("move", api.ticked("u20", "u30"), split="test")
    comparison = compare(first, stored_run(project, right), "test")
    assert (comparison.items, comparison.unseen) == (10, 2)


def test_a_move_leaves_in_train_whatever_a_rule_or_a_model_has_labelled(load, annotator, monkeypatch):
    monkeypatch.setattr("annotation.work.suggestions.is_withheld", lambda item: False)
    keys = ["answered", "on-screen", "filter", "named", "accepted", "free"]
    records = [utterance(key, f"{key}の宿", group=key) for key in keys]
    others = [utterance("copy", "answeredの宿"), utterance("beside", "隣の宿", group="filter")]
    project = load([*records, *others, utterance(intent="Hotel")], "--split", "train", "--overlap", 1)
    api, person = Api(annotator(project, "boss", "researcher")), annotator(project, "a")
    for item in project.items.all():
        Suggestion.objects.create(item=item, value={"intent": "Hotel", "slots": []})
    moved_in = api.act("move", api.ticked("answered"), split="test")
    moved_back = api.undo(moved_in)
    for key in ("on-screen", "answered"):
        api.act("label_next", api.ticked(key))
    following = person.answer(person.work(), {"intent": "Hotel", "slots": []}).json()["next"]
    assert following["item"]["id"] == "on-screen"
    api.act("set_intent", "key=filter", intent="Hotel")
    api.act("accept_suggestions", api.ticked("accepted"))
    named = project.items.filter(key="named")
    carry_out(plan_for(api.person.member, NameGroup, named, {"intent": "Hotel"}, is_ticked=False))

    left = {each["reason"]: each["count"] for each in api.preview("move", split="dev")["unchanged"]}
    assert left == {UNSEEN_IN_GROUP.reason: 4, PROMPTED_IN_GROUP.reason: 3}
    assert api.undo(moved_back)["left_alone"] == 1
    api.act("move", api.ticked(*keys, "copy", "beside"), split="test")
    assert [item.key for item in project.items.exclude(split="train")] == ["free"]
