"""The page, the API and exports find the same items by one filter."""

import json
from urllib.parse import urlencode

import pytest

from annotation.core.problems import Problem
from annotation.core.search import searchable
from annotation.projects.models import Item, SourceType
from annotation.quality import reviewing
from annotation.quality.filtering import ItemFilter
from annotation.quality.scoring import score
from annotation.work.models import Suggestion
from tests.samples import HOSTILE, span, utterance

VOTE = {"annotator": "a", "intent": "天気", "slots": []}


@pytest.fixture
def project(load, annotator):
    first = [
        utterance(
            "u1", "札幌のホテル", intent="予約", slots=[span(0, 2, "都市")], meta={"経路": "web", "2024": 7}
        ),
        utterance(
            "u2", "ﾎﾃﾙのWi-Fi", intent="1", slots=[span(0, 3, "宿")], meta={"経路": "電話", "ok": True}
        ),
    ]
    load(first, "--split", "train", "--overlap", "1")
    later = [
        utterance("u3", "ほてるの天気", annotations=[VOTE]),
        utterance("u4", "100%晴れ"),
        utterance("u5", "雨"),
    ]
    project = load(later, "--split", "test")
    person = annotator(project, "b")
    assert person.answer(person.work(), {"intent": "天気", "slots": []}).status_code == 200
    Suggestion.objects.create(item=project.items.get(key="u5"), value={}, source=SourceType.RULE)
    score(project)
    project.person = person.member
    return project


def cases(project):
    return [
        ({}, "12345"),
        ({"q": "ホテル"}, "123"),
        ({"q": "ほてる　ｗｉ-FI"}, "2"),
        ({"q": "%"}, "4"),
        ({"key": "u2"}, "2"),
        ({"split": "test", "q": "ﾎﾃﾙ"}, "3"),
        ({"status": "waiting"}, "5"),
        ({"intent": "天気"}, "34"),
        ({"intent": "1"}, "2"),
        ({"intent": "都市"}, ""),
        ({"slot": "都市"}, "1"),
        ({"slot": "都"}, ""),
        ({"member": project.person.pk}, "4"),
        ({"source": "person"}, "4"),
        ({"source": "imported"}, "123"),
        ({"source": "rule"}, "5"),
        ({"source": "model"}, ""),
        ({"import_id": project.imports.latest("pk").pk}, "345"),
        ({"meta_key": "経路"}, "12"),
        ({"meta_key": "経路", "meta_value": "電話"}, "2"),
        ({"meta_key": "2024", "meta_value": "7"}, "1"),
        ({"meta_key": "ok", "meta_value": "true"}, "2"),
        ({"meta_key": "a\"'.%s{}", "meta_value": HOSTILE}, ""),
    ]


def test_every_way_in_finds_the_same_items(project, browser_of, export):
    client = browser_of(project)
    for fields, numbers in cases(project):
        keys = [f"u{number}" for number in numbers]
        page = client.get("/p/p/items/", fields)
        assert [row[0].key for row in page.context["rows"]] == keys, fields
        assert HOSTILE not in page.text
        listed = client.get("/api/v1/projects/p/items/", fields).json()["results"]
        assert [row["record"]["id"] for row in listed] == keys, fields
        assert [record["id"] for record in export("--filter", urlencode(fields))] == keys, fields
        action = {"action": "withdraw", "filter": urlencode(fields)}
        planned = client.post("/api/v1/projects/p/bulk/preview/", action, "application/json").json()
        assert [row["item"] for row in planned["sample"]] == [row["id"] for row in listed], fields
        file = client.get("/p/p/data/download/", {"filter": page.context["wanted"].query})
        assert [json.loads(line)["id"] for line in file.getvalue().splitlines()] == keys, fields


def test_an_export_finds_labels_that_no_worker_has_scored_yet(project, browser_of):
    client = browser_of(project)
    reviewing.decide(project.items.get(key="u5"), project.person, {"intent": "予約", "slots": []})
    made = client.post(
        "/api/v1/projects/p/exports/", {"filter": "intent=予約", "split": "test"}, "application/json"
    )
    file = client.get(f"/api/v1/projects/p/exports/{made.json()['id']}/file/")
    assert [json.loads(line)["id"] for line in file.getvalue().splitlines()] == ["u5"]
    assert file["Content-Disposition"] == 'attachment; filename="p.test.filtered.jsonl"'


def test_a_masked_value_is_found_only_as_it_is_shown(project):
    Item.objects.filter(key="u1").update(masked_as={"meta": {"経路": "■"}})
    assert not ItemFilter(meta_key="経路", meta_value="web").items_of(project)
    assert ItemFilter(meta_key="経路", meta_value="■").items_of(project).get().key == "u1"


@pytest.mark.parametrize("query", ["split=all", "member=x", "member=" + "9" * 30, "q=a%00", "meta_value=web"])
def test_a_bad_filter_is_named_and_finds_nothing(project, browser_of, query):
    client, field = browser_of(project), query.partition("=")[0].replace("value", "key")
    page = client.get(f"/p/p/items/?{query}")
    assert page.context["refusal"].startswith(f"{field}: ") and not page.context["rows"]
    reply = client.get(f"/api/v1/projects/p/items/?{query}")
    assert (reply.status_code, reply.json()["field"]) == (400, field)
    reply = client.post("/api/v1/projects/p/exports/", {"filter": query}, "application/json")
    assert reply.status_code == 400 and reply.json()["detail"].startswith(f"{field}: ")


def test_an_address_is_a_filter():
    wanted = ItemFilter(q="何? 雨", split="dev")
    assert ItemFilter.parse(f"https://example.org/p/p/items/?{wanted.query}&status=&page=2") == wanted
    assert ItemFilter.parse("q=何? 雨&split=test", "dev") == wanted
    for bad, cause in [("京都", "not one of the fields"), ("intnet=a", "intnet"), ("q=%8B%9E", "UTF-8")]:
        with pytest.raises(Problem, match=cause):
            ItemFilter.parse(bad)


def test_width_case_and_kana_type_are_folded_but_not_voicing():
    assert searchable("ｶﾞｲﾄﾞ　ＡbＣ ヴヾー") == searchable("がいど abc ゔゞー") == "がいど abc ゔゞー"
    assert searchable("カイト") != searchable("ガイド")
