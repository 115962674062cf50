import pytest

from nlu.labels import label_set
from tests.samples import span, utterance


@pytest.fixture
def project(load):
    seeds = [
        utterance("s1", intent="Weather", slots=[span(0, 2)]),
        utterance("s2", intent="Chat", slots=[span(0, 2, "date")]),
    ]
    project = load([*seeds, utterance("u1", "明日 札幌")])
    project.slots.get(name="city").intents.set(project.intents.filter(name="Weather"))
    return project


@pytest.mark.parametrize(
    ("answer", "field", "cause"),
    [
        ({"slots": []}, "answer.intent", "Choose an intent"),
        ({"intent": "Other", "slots": []}, "answer.intent", "not an intent"),
        ({"intent": "Chat"}, "answer.slots", "required"),
        ({"intent": "Chat", "slots": [span(3, 5)]}, "answer.slots[0].label", "does not allow"),
        ({"intent": "Chat", "slots": [span(3, 5, "other")]}, "answer.slots[0].label", "not a slot"),
        ({"intent": "Weather", "slots": [span(3, 6)]}, "answer.slots[0]", "has 5 characters"),
        ({"intent": "Weather", "slots": [span(2, 2)]}, "answer.slots[0]", "start < end"),
        ({"intent": "Weather", "slots": [span(2, 3)]}, "answer.slots", "white space"),
        ({"intent": "Weather", "slots": [span(0, 4), span(3, 5)]}, "answer.slots", "overlap"),
        ({"intent": "Weather", "slots": [span(True, 2)]}, "answer.slots[0].start", "whole number"),
        ({"intent": "\ud83d", "slots": []}, "answer.intent", "surrogate"),
        ([], "answer", "object"),
    ],
)
def test_an_invalid_answer_gets_its_field_and_cause(project, annotator, answer, field, cause):
    a = annotator(project, "a")
    reply = a.answer(a.work(), answer)
    assert (reply.status_code, reply.json()["field"]) == (400, field)
    assert cause in reply.json()["detail"]


def test_a_project_may_have_slots_and_no_intents(load, annotator, export):
    a = annotator(load([utterance("seed", slots=[span(0, 2)]), utterance("u1")], "--overlap", 1), "a")
    assert a.answer(a.work(), {"slots": [span(0, 2)]}).status_code == 200
    assert {key: export()[1].get(key) for key in ("intent", "slots")} == {
        "intent": None,
        "slots": [span(0, 2)],
    }


def test_an_import_learns_labels_and_keeps_ties(project, load):
    load([utterance("s3", intent="Route", slots=[span(0, 2)])])
    assert label_set(project) == {
        "intents": ["Chat", "Weather", "Route"],
        "slots": {"city": ["Weather"], "date": []},
    }


def test_labels_are_added_with_descriptions(project, browser_of):
    browser_of(project).post(
        "/p/p/nlu/labels/", {"intent-names": "A: one\r\n\r\n B\ttwo \nC：三\nns:D\nChat: again"}
    )
    described = dict(project.intents.values_list("name", "description"))
    assert described == {"Chat": "", "Weather": "", "A": "one", "B": "two", "C": "三", "ns:D": ""}


def test_only_a_label_that_nothing_depends_on_can_be_deleted(project, browser_of):
    client = browser_of(project)
    spare, anchor = project.intents.create(name="Spare"), project.intents.create(name="Anchor")
    project.slots.create(name="tied").intents.add(anchor)
    for intent in (spare, anchor, project.intents.get(name="Chat")):
        client.post(f"/p/p/nlu/intents/{intent.pk}/", {"delete": ""})
    assert label_set(project)["intents"] == ["Chat", "Weather", "Anchor"]
