"""The list of items: what it finds and in which order, what a row shows, and correcting one in place."""

import pytest

from annotation.corrections.undoing import undo
from annotation.projects.models import Item
from annotation.quality import reviewing
from annotation.quality.filtering import ItemFilter
from annotation.quality.sorting import listed
from annotation.work.models import Answer, SeatState
from tests.samples import HOSTILE, context, span, utterance, votes


def said(*intents):
    return [
        {"annotator": name, "intent": each, "slots": []} for name, each in zip("abc", intents, strict=True)
    ]


@pytest.fixture
def utterances(load):
    return load(
        [
            utterance(
                "u1", "キョウト駅から奈良へ", intent="経路", slots=[span(0, 5, "発"), span(7, 9, "着")]
            ),
            utterance("u2", "奈良から𠮷田へ(急)", intent="経路", slots=[span(0, 2, "発"), span(4, 10, "着")]),
            utterance("u3", "雨かな", annotations=said("天気", "天気", "経路")),
            utterance("u4", HOSTILE, annotations=said("天気", "予約", "経路")),
            utterance("u5", "晴れかな", annotations=said("天気", "天気", "天気")),
            utterance("u6", "きょうとの天気"),
        ],
        *("--split", "train"),
    )


@pytest.fixture
def contexts(load):
    records = [
        context("c1", [{"votes": votes("OOO")}, {"votes": votes("OTT")}]),
        context("c2", [{"votes": votes("XXO")}, {"correct": True}]),
        context("c3", [{}, {}, {}]),
    ]
    return load(records, "--split", "train", "--overlap", "3")


def found(client, **fields):
    """The last letter of each id, the same on the page and from the API."""
    page = client.get("/p/p/items/", fields)
    assert not page.context["refusal"]
    keys = [row.item.key for row in page.context["rows"]]
    assert [
        row["record"]["id"] for row in client.get("/api/v1/projects/p/items/", fields).json()["results"]
    ] == keys
    return "".join(key[-1] for key in keys)


def correct(client, key, label, **more):
    address = f"/api/v1/projects/p/items/{Item.objects.get(key=key).pk}/label/"
    return client.patch(address, {"label": label, **more}, "application/json")


def test_slot_words_are_found_only_within_a_span_of_that_slot(utterances, browser_of):
    client = browser_of(utterances, "reviewer")
    assert found(client, slot_words="きょうと") == "1"
    assert found(client, slot_words="奈良") == "12"
    assert found(client, slot_words="奈良", slot="発") == "2"
    assert found(client, slot_words="（急", slot="着") == "2"
    assert (
        found(client, slot_words="発") == found(client, slot_words="駅.*") == found(client, grade="O") == ""
    )


def test_contexts_are_found_by_grade_and_score(contexts, browser_of):
    client = browser_of(contexts, "reviewer")
    assert [found(client, grade=grade) for grade in "OTX"] == ["12", "1", "2"]
    assert (found(client, score_max=-1), found(client, score_min=0), found(client, score_min=99)) == (
        "2",
        "12",
        "",
    )


def test_states_and_ticked_items(utterances, browser_of):
    client, items = browser_of(utterances), {item.key[-1]: item for item in utterances.items.all()}
    reviewing.flag(items["2"], utterances.members.get(source="person"), "見て")
    utterances.gold.create(item=items["1"], value={})
    Item.objects.filter(key="u5").update(withdrawn=True)
    assert [found(client, status=each) for each in ("gold", "flagged", "disputed", "withdrawn")] == list(
        "1245"
    )
    assert found(client, ids=",".join(str(items[each].pk) for each in "653")) == "36"


def test_sorts(utterances, browser_of):
    client = browser_of(utterances, "reviewer")
    assert found(client, sort="disagreement") == "435126"
    for key in ("u2", "u5"):
        correct(client, key, {"intent": "予約"})
    assert found(client, sort="changed") == "521346"
    Item.objects.filter(key="u6").update(occurrences=2)
    assert found(client, sort="frequency") == "612345"


def test_a_row_draws_its_spans_and_says_when_it_has_left_the_filter(utterances, browser_of):
    client = browser_of(utterances, "reviewer")
    page = client.get("/p/p/items/").text
    assert '<mark data-slot="発">奈良</mark>から<mark data-slot="着">𠮷田へ(急)</mark>' in page
    assert HOSTILE not in page
    row = f"/p/p/items/{Item.objects.get(key='u3').pk}/row/?intent=天気"
    assert not client.get(row).context["has_left"]
    correct(client, "u3", {"intent": "予約"})
    assert client.get(row).context["has_left"]


def test_a_correction_keeps_the_other_part_and_the_votes_and_is_undone(utterances, browser_of, export):
    client, before, answers = browser_of(utterances, "reviewer"), export(), Answer.objects.count()
    first = correct(client, "u3", {"slots": [span(0, 1, "発")]}, revision=1).json()
    second = correct(client, "u3", {"intent": "予約"}, revision=first["revision"]).json()
    assert (export()[2]["intent"], export()[2]["slots"]) == ("予約", [span(0, 1, "発")])
    assert correct(client, "u3", {"intent": "予約"}).json()["change"] is None
    assert correct(client, "u3", {"intent": "経路"}, revision=1).json()["field"] == "revision"
    assert Answer.objects.count() == answers
    for each in (second, first):
        undo(utterances.changes.get(pk=each["change"]), None)
    assert export() == before


@pytest.mark.parametrize(
    "label", [{}, {"intnet": "天気"}, {"intent": None}, {"intent": "無い"}, {"slots": [span(0, 99, "発")]}]
)
def test_a_bad_correction_changes_nothing(utterances, browser_of, label):
    reply = correct(browser_of(utterances, "reviewer"), "u3", label)
    assert reply.status_code == 400 and reply.json()["field"].startswith("label")
    assert not utterances.changes.exists()


def test_replies_are_graded_one_by_one_while_the_others_keep_their_seats(contexts, browser_of, export):
    client = browser_of(contexts, "reviewer")
    first, second, _ = (each["id"] for each in export()[2]["candidates"])
    for grades in ({first: "X"}, {second: "O"}):
        assert correct(client, "c3", {"grades": grades}).status_code == 200
    assert [each.get("correct") for each in export()[2]["candidates"]] == [False, True, None]
    assert contexts.assignments.filter(item__key="c3", state=SeatState.OPEN).count() == 3
    for bad in ({}, {"nobody": "O"}, {first: "?"}):
        assert correct(client, "c3", {"grades": bad}).status_code == 400


def test_a_doubted_item_comes_once_at_its_strongest_doubt(load):
    project = load([utterance(key, key) for key in "abcde"], "--split", "train")
    items = {item.key: item for item in project.items.all()}
    doubts = [("a", "intent", 0.2), ("a", "slots", 0.9), ("b", "intent", 0.5), ("b", "slots", 0.5)]
    for key, part, confidence in [*doubts, ("c", "intent", 0.7), ("d", "intent", 1)]:
        version = items[key].version + (key == "d")  # a doubt about another state of the item
        items[key].doubts.create(part=part, confidence=confidence, version=version, labelled={}, predicted={})
    for part, keys in [("any", "acb"), ("intent", "cba"), ("slots", "ab")]:
        found = listed(project, ItemFilter(doubted=part))
        assert found == [items[key].pk for key in keys]
