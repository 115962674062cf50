"""Items that contradict each other are found without a model, and each group is settled in one step."""

from annotation.bulk.inconsistencies import SHOWN, find_groups
from annotation.corrections.undoing import undo
from annotation.web.pages import item_list
from tests.samples import HOSTILE, context, span, utterance, votes

API = "/api/v1/projects/p/inconsistencies/"


def tagged(key, text, *slots, split="train"):
    return utterance(key, text, intent="経路", slots=list(slots), split=split)


def settle(client, sort, choice):
    [group] = client.get(API, {"sort": sort}).json()["results"]
    return client.post(API, {"sort": sort, "id": group["id"], "choice": choice}, "application/json")


def test_one_text_gets_one_label_and_a_second_click_does_nothing(load, browser_of, export):
    records = [utterance(f"u{n}", HOSTILE, intent=intent, split="test") for n, intent in enumerate("ABA")]
    project = load([*records, utterance("v1", "雨", intent="A"), utterance("v2", "雨", intent="A", slots=[])])
    client, before = browser_of(project, "reviewer"), export()
    [group] = find_groups(project, "texts")
    assert [(each.label, len(each.items)) for each in group.variants] == [(["A"], 2), (["B"], 1)]
    assert HOSTILE not in client.get("/p/p/inconsistencies/").text
    form = {"group": group.id, "choice": group.variants[1].choices[0]}
    assert not client.post("/p/p/inconsistencies/", form, follow=True).context["groups"]
    assert "settled meanwhile" in client.post("/p/p/inconsistencies/", form, follow=True).text
    assert "".join(record["intent"] for record in export()) == "BBBAA"
    undo(project.changes.get(), None)
    assert export() == before


def test_a_label_that_lacks_the_part_in_question_is_not_offered(load):
    project = load(
        [tagged("u1", "京都へ"), tagged("u2", "京都へ", span(0, 2)), utterance("u3", "京都へ", intent="経路")]
    )
    [group] = find_groups(project, "texts")
    assert [len(each.choices) for each in group.variants] == [1, 1, 0]


def test_a_phrase_is_found_under_two_slots_and_bare_but_not_inside_a_word(load, browser_of, export):
    project = load(
        [
            tagged("u1", "キョウトへ", span(0, 4, "着")),
            tagged("u2", "ｷｮｳﾄまで", span(0, 4, "着")),
            tagged("u3", "キョウトに", span(0, 4, "発")),
            tagged("u4", "キョウトで", split="test"),
            tagged("u5", "京都へ", span(0, 2, "着")),
            tagged("u6", "東京都へ"),
            utterance("u7", "京都まで", intent="経路"),
        ]
    )
    [group] = find_groups(project, "phrases")
    assert [(each.label, len(each.items)) for each in group.variants] == [(["着"], 2), (["発"], 1), ([], 1)]
    client = browser_of(project, "reviewer")
    assert "<mark>キョウト</mark>で" in client.get("/p/p/inconsistencies/?sort=phrases").text
    assert settle(client, "phrases", "tag-何").json()["field"] == "choice"
    assert settle(client, "phrases", "tag-着").json()["count"] == 2
    assert [record["slots"] for record in export()[:4]] == [[span(0, 4, "着")]] * 4


def test_a_test_item_that_was_not_shown_keeps_its_tags(load, browser_of):
    bare = [tagged(f"t{n}", f"京都で{n}", split="test") for n in range(SHOWN + 1)]
    project = load([tagged("u1", "京都へ", span(0, 2, "着")), tagged("u2", "京都に"), *bare])
    client = browser_of(project, "reviewer")
    assert [settle(client, "phrases", "tag-着").json()["count"] for _ in range(3)] == [1, SHOWN, 1]
    assert project.items.get(key="u2").decision.source == "rule"
    assert not find_groups(project, "phrases")


def test_no_link_passes_more_than_a_page_of_items_off_as_ticked(load, browser_of, monkeypatch):
    monkeypatch.setattr(item_list, "PER_PAGE", 1)
    project = load(
        [*(tagged(f"u{n}", f"京都へ{n}", span(0, 2, "着")) for n in range(2)), tagged("v", "京都に")]
    )
    [(_, variants)] = browser_of(project).get("/p/p/inconsistencies/?sort=phrases").context["groups"]
    found = [each for _, each, _ in variants]
    assert [(bool(each.ids), each.items_of(project).count()) for each in found] == [(False, 2), (True, 1)]


def test_a_test_text_that_is_in_train_moves_or_is_withdrawn(load, browser_of):
    project = load(
        [tagged("u1", "ホテルへ"), tagged("u2", "ﾎﾃﾙへ", split="test"), tagged("u3", "駅へ", split="test")]
    )
    assert settle(browser_of(project, "reviewer"), "leaks", "withdraw-test").status_code == 400
    client = browser_of(project)
    for choice, left in [
        ("move-to-train", "train train"),
        ("withdraw-test", "train"),
        ("withdraw-train", "test"),
    ]:
        made = settle(client, "leaks", choice).json()
        assert [item.split for item in project.items.exclude(key="u3").order_by("pk")] == left.split()
        assert not find_groups(project, "leaks")
        undo(project.changes.get(pk=made["id"]), None)


def test_contexts_differ_only_in_a_verdict(load, browser_of, export):
    first = context("c1", [{"votes": votes("OOO")}, {"votes": votes("XXX")}])
    again = [
        first
        | {
            "id": key,
            "candidates": [first["candidates"][0] | {"votes": votes(grades)}, first["candidates"][1]],
        }
        for key, grades in (("c2", "OOT"), ("c3", "XXT"))
    ]
    project = load([first, *again])
    [group] = find_groups(project, "texts")
    assert [(each.label[0][0], len(each.items)) for each in group.variants] == [("○", 2), ("△", 1)]
    assert settle(browser_of(project), "texts", group.variants[0].choices[0]).json()["count"] == 1
    assert [[each["correct"] for each in record["candidates"]] for record in export()] == [[True, False]] * 3
