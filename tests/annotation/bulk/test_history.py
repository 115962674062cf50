"""The pages and the command of changes, and undoing changes to labels."""

import json

import pytest
from django.core.management import CommandError

from annotation.changes.running import settle
from annotation.core.problems import Problem
from annotation.corrections.undoing import undo
from annotation.privacy import choosing
from annotation.quality.gold_items import make_gold
from nlu import relabelling
from tests.annotation.changes.conftest import cut_short
from tests.samples import HOSTILE, utterance

BULK = "/p/p/items/bulk/?action=set_intent&filter=q%3D京都&next=/p/p/items/?page%3D2"


def merge(project, old, new, sort="intents"):
    labels = getattr(project, sort)
    relabelling.merge(labels.get(name=old), labels.get(name=new))
    return project.changes.latest("pk")


def test_the_page_asks_shows_acts_and_undoes(project, browser_of, records):
    client, before = browser_of(project), records()
    assert "The filter finds 4 items." in client.get(BULK).text
    assert "required" in client.get(f"{BULK}&preview").text
    shown = client.get(address := f"{BULK}&intent=Hotel")
    assert (
        "3 items will change" in shown.text
        and "<del>Weather</del>" in shown.text
        and "dev or test" in shown.text
    )
    assert "since the preview" in client.post(address, {"token": "stale"}).text
    sent = {"token": shown.context["plan"].token}
    assert client.post(address, sent).url == "/p/p/items/?page=2"
    assert "nothing was done" in client.post(address, sent).text
    change = project.changes.get()
    assert "Setting the intent: Hotel" in client.get("/p/p/changes/").text
    assert "<ins>Hotel</ins>" in client.get(f"/p/p/changes/{change.pk}/").text
    for said in ("Undone in 3 items.", "already undone"):
        assert (
            said in client.post(f"/p/p/changes/{change.pk}/undo/", {"next": "//elsewhere"}, follow=True).text
        )
    assert records() == before


def test_the_page_names_what_an_undo_left_alone_and_text_stays_text(project, api, browser_of):
    client = browser_of(project)
    first = api.act("review", comment=f"{HOSTILE} 京都")
    api.act("review", "key=right")
    choosing.choose(project, [choosing.selection(project, "京都")], "mask")
    listed = client.post(f"/p/p/changes/{first['id']}/undo/", follow=True).text
    assert "1 item was left alone" in listed and "Undo the rest" in listed
    assert "<img src=x" not in listed and "京都" not in listed
    assert [row.item.key for row in client.get(f"/p/p/changes/{first['id']}/").context["contrasts"]] == [
        "right"
    ]


def test_the_command_lists_newest_first_and_undoes(project, api, command, records):
    before = records()
    assert json.loads(command("changes", "p", "--json")) == []
    answer = project.assignments.filter(item__key="voted").first().answers.get()
    api.post(f"answers/{answer.pk}/answer", 200, {"request_id": "0" * 32, "answer": {"intent": "Hotel"}})
    api.act("withdraw")
    listed = json.loads(command("changes", "p", "--json"))
    assert [(row["operation"], row["by"], row["count"]) for row in listed] == [
        ("bulk-withdraw", "boss", 5),
        ("decide", "boss", 1),
    ]
    for row in listed:
        command("changes", "p", "--undo", row["id"])
    assert records() == before and command("changes", "p").count("undone") == 2
    for number, cause in ((listed[0]["id"], "already undone"), (10**30, "no change")):
        with pytest.raises(CommandError, match=cause):
            command("changes", "p", "--undo", number)


def test_a_merge_is_undone_in_votes_labels_gold_and_ties(project, records):
    project.slots.get(name="city").intents.set(project.intents.filter(name="Weather"))
    project.intents.filter(name="Weather").update(description="空模様")
    make_gold(project.items.get(key="held"))
    before, labels = records(), project.kind.label_set(project)
    change = merge(project, "Weather", "Hotel")
    assert undo(change).count == change.count == 3
    assert (records(), project.gold.get().value["intent"]) == (before, "Weather")
    assert project.kind.label_set(project)["slots"] == labels["slots"]
    assert project.intents.get(name="Weather").description == "空模様"
    with pytest.raises(Problem, match="already undone"):
        undo(change)


def test_later_votes_and_decisions_keep_the_merged_name(project, load, api, records):
    change = merge(project, "Weather", "Hotel")
    load([utterance("voted", "京都の宿", annotations=[{"annotator": "d", "intent": "Hotel", "slots": []}])])
    api.act("tag", api.ticked("final"), phrase="宿", slot="place")
    assert undo(change).left_alone == 1
    assert [each["intent"] for each in records()["voted"]["annotations"]] == ["Weather"] * 3 + ["Hotel"]
    assert (records()["final"]["intent"], records()["held"]["intent"]) == ("Hotel", "Weather")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_merges_that_overlap_are_undone_in_either_order(project, records, large, order):
    before = records()
    project.intents.create(name="Other")
    changes = [merge(project, "Weather", "Hotel")]
    cut_short(project, 1)
    changes.append(merge(project, "Hotel", "Other"))
    for place in order:
        undo(changes[place])
    settle(project)
    assert records() == before


def test_a_renaming_and_a_deletion_are_undone(project, records):
    before = records()
    for old, new in (("city", "town"), ("town", "village")):
        relabelling.update(project.slots.get(name=old), new)
    first, second = project.changes.order_by("pk")
    with pytest.raises(Problem, match="Undo that first"):
        undo(first)
    undo(second), undo(first)
    relabelling.delete(project.intents.create(name="Spare", description="予備"))
    undo(project.changes.latest("pk"))
    assert (records(), project.intents.get(name="Spare").description) == (before, "予備")


def test_an_undo_brings_back_a_label_that_was_deleted_once_unused(project, api, records):
    before, change = records(), api.act("change_slot", slot="place", to="city")
    relabelling.delete(project.slots.get(name="place"))
    api.undo(change)
    assert records() == before and project.slots.filter(name="place").exists()
