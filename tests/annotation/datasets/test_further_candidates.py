"""A known id that comes with further candidates."""

import pytest
from django.core.management.base import CommandError

from annotation.datasets import adding, finishing
from annotation.datasets.exporting import export_records
from annotation.projects.models import Import
from tests.samples import context, votes

LATE = {"id": "c1", "context": context()["context"], "candidates": [{"text": "あとから来た返事"}]}


def undo_last(command):
    command("imports", "p", "--undo", Import.objects.latest("pk").pk)


def test_they_are_added_by_text_with_their_votes_and_the_undo_takes_them_out(load, export, command):
    load([context(candidates=[{"votes": votes("OOT")}, {"votes": votes("XXX")}])])
    before = export()
    late = LATE | {"candidates": [{"text": "あとから来た返事", "votes": votes("TTO", "abz")}]}
    assert load([late]).report["extended"] == 1
    [record] = export()
    assert record["candidates"][:2] == before[0]["candidates"]
    assert (record["candidates"][2]["id"], record["candidates"][2]["votes"]) == ("r2", votes("TTO", "abz"))
    assert load([late]).report["extended"] == 0
    assert export() == [record]

    command("imports", "p", "--undo", Import.objects.order_by("pk")[1].pk)
    assert export() == before


def test_only_the_new_reply_is_handed_out_and_a_vote_on_it_stops_the_undo(load, annotator, command):
    load([context(candidates=[{"votes": votes("OOT")}])])
    worker = annotator(load([LATE]), "w")
    work = worker.work()
    assert [each["text"] for each in work["item"]["candidates"]] == ["あとから来た返事"]
    assert worker.grade(work, "O").status_code == 200
    with pytest.raises(CommandError, match="Someone has labelled"):
        undo_last(command)


def test_the_undo_ends_a_lease_that_shows_the_reply(load, annotator, command):
    load([context(candidates=[{"votes": votes("OOT")}])])
    worker = annotator(load([LATE]), "w")
    assert worker.work()["assignment"]
    undo_last(command)
    assert worker.work() == {"assignment": None, "reason": "finished"}


def test_one_text_of_two_systems_is_two_candidates_even_within_one_import(load, export):
    load([LATE | {"candidates": [{"text": "はい", "system": name}]} for name in "ab"])
    load([LATE | {"candidates": [{"text": "はい", "system": "c"}]}])
    assert [each["system"] for each in export()[0]["candidates"]] == ["a", "b", "c"]


def test_other_text_under_a_stored_candidates_own_id_is_refused(load):
    load([context()])
    with pytest.raises(CommandError, match=r"other text.*--update"):
        load([LATE | {"candidates": [{"id": "r0", "text": "別の返事"}]}])


def test_an_export_finishes_what_an_import_has_half_added(load, monkeypatch):
    project = load([context(f"c{number}", 1) for number in range(30)])
    done, apply = [], adding.Adding._apply

    def die_after_one(self, pks):
        if done:
            raise SystemExit
        done.extend(pks)
        return apply(self, pks)

    monkeypatch.setattr(adding.Adding, "_apply", die_after_one)
    with pytest.raises(SystemExit):
        load([context(f"c{number}", [{"votes": votes("O")}]) for number in range(30)])
    monkeypatch.undo()
    assert 0 < len(done) < 30
    project.changes.update(touched_at=None)
    assert all(record["candidates"][0].get("votes") for record in export_records(project))


def test_an_item_that_is_edited_during_the_import_is_left_alone_and_named(load, export, monkeypatch):
    project, open_import = load([context()]), finishing._open

    def edit_first(origin, progress):
        item = project.items.get()
        item.content["candidates"][0]["text"] = "直した返事"
        item.save()
        open_import(origin, progress)

    monkeypatch.setattr(finishing, "_open", edit_first)
    assert load([LATE]).report["conflicts"] == ["c1"]
    assert [each["text"] for each in export()[0]["candidates"]] == ["直した返事", "返事1", "返事2"]
