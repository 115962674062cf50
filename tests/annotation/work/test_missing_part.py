import pytest

from annotation.corrections import deciding, undoing
from annotation.jobs.attempts import Progress
from annotation.quality import reviewing
from annotation.quality.scoring import score
from annotation.training.snapshots import freeze, stored_examples
from nlu.ml.scheme import UNLABELLED, Scheme
from tests.annotation.work.steps import act
from tests.samples import span, utterance

KNOWN = utterance("known", "那覇へ", intent="Route", slots=[span(0, 2)], split="train")
CITY = [span(0, 2)]


@pytest.fixture
def start(load, annotator):
    def begin(*records):
        project = load([*records, KNOWN], "--overlap", 2, "--split", "train")
        project.people = [annotator(project, name) for name in "ab"]
        project.boss = annotator(project, "boss", "researcher")
        return project

    return begin


def answer_all(project, *answers):
    for person, answer in zip(project.people, answers, strict=True):
        assert person.answer(person.work(), answer).json()["next"]["assignment"] is None


@pytest.fixture
def label(export):
    return lambda: {part: value for part, value in export()[0].items() if part in ("intent", "slots")}


def test_an_imported_intent_is_sent_out_for_its_slots(start, label, export, load, tmp_path):
    project = start(utterance(intent="Weather"))
    first = project.people[0]
    assert first.work()["reason"] == "finished"
    assert act(project, "ask_rest", "u1", "known").count == 1
    snapshot = freeze(project, tmp_path / "s", Progress(), is_for_training=False)
    [row] = [
        each for split in ("train", "dev") for each in stored_examples(snapshot, split) if each["id"] == "u1"
    ]
    work = first.work()
    assert (work["item"]["given"], label()) == ({"intent": "Weather"}, {"intent": "Weather"})
    assert row["intent"] == "Weather" and "slots" not in row
    for wrong in ({"intent": "Route", "slots": []}, {"intent": "Weather"}):
        assert first.answer(work, wrong).status_code == 400
    answer_all(project, {"slots": CITY}, {"intent": "Weather", "slots": CITY})
    records = export()
    assert label() == {"intent": "Weather", "slots": CITY}
    assert records[0]["annotations"] == [{"annotator": name, "slots": CITY} for name in "ab"]
    load(records, "--overlap", 2, slug="q")
    assert export(slug="q") == records


def test_imported_slots_are_sent_out_for_their_intent(start, label):
    project = start(utterance(slots=CITY))
    act(project, "ask_rest", "u1")
    first = project.people[0]
    assert first.answer(first.work(), {"slots": CITY}).status_code == 400
    answer_all(project, {"intent": "Route"}, {"intent": "Route"})
    assert label() == {"intent": "Route", "slots": CITY}


def test_a_bulk_intent_leaves_the_slots_open_once_for_all_copies(start, export):
    project = start(utterance("u1"), utterance("u2"))
    act(project, "set_intent", "u1", "u2", intent="Route")
    assert project.people[0].work()["item"]["given"] == {"intent": "Route"}
    answer_all(project, {"slots": CITY}, {"slots": CITY})
    assert [(each["intent"], each["slots"]) for each in export()] == [("Route", CITY)] * 3


def test_slots_that_a_file_or_a_bulk_intent_left_open_are_not_learned_as_none(start, tmp_path):
    project = start(utterance("imported", intent="Weather"), utterance("bulk", "仙台の天気"))
    act(project, "set_intent", "bulk", intent="Weather")
    snapshot = freeze(project, tmp_path / "s", Progress(), is_for_training=False)
    rows = {row["id"]: row for split in ("train", "dev") for row in stored_examples(snapshot, split)}
    scheme = Scheme(["Weather"], {"city": []})
    for key in ("imported", "bulk"):
        assert (scheme.intent_target(rows[key]), set(scheme.tag_targets(rows[key]))) == (0, {UNLABELLED})


def test_disputed_slots_go_to_review_and_the_intent_stays(start, label):
    project = start(utterance(intent="Weather"))
    act(project, "ask_rest", "u1")
    answer_all(project, {"slots": CITY}, {"slots": []})
    score(project)
    [item] = reviewing.waiting_for_review(project)
    assert label() == {"intent": "Weather"}
    deciding.decide(item, project.boss.member, reviewing.takeable(item)[0].value)
    assert label() == {"intent": "Weather", "slots": CITY}
    assert not reviewing.waiting_for_review(project)
    deciding.withdraw(item, None)
    score(project)
    assert (label(), list(reviewing.waiting_for_review(project))) == ({"intent": "Weather"}, [item])


def test_votes_on_the_intent_alone_leave_room_for_those_on_the_slots(start, label):
    project = start(utterance(annotations=[{"annotator": name, "intent": "Weather"} for name in "xyz"]))
    undoing.undo(act(project, "ask_rest", "u1"))
    assert project.people[0].work()["reason"] == "finished"
    act(project, "ask_rest", "u1")
    answer_all(project, {"slots": CITY}, {"slots": CITY})
    assert label() == {"intent": "Weather", "slots": CITY}
