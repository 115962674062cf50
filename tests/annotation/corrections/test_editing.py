"""Editing an item's texts, and adding items and candidates, by hand."""

import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.core.text_edits import move
from annotation.corrections.editing import ASK_AGAIN, KEEP, Doubtful, edit_item
from annotation.corrections.undoing import undo
from annotation.evaluation.measuring import measure_run
from annotation.privacy.choosing import mask
from annotation.quality.gold_items import make_gold
from annotation.training.snapshots import stored_examples
from annotation.work.models import Answer, Gold, Suggestion
from nlu.domain.editing import moved_spans
from nlu.domain.spans import Span
from tests.samples import context, labelled_utterances, span, utterance, votes, with_splits
from tests.stored_runs import stored_run, wrong_on

TAGS = {"intent": "Weather", "slots": [span(3, 5)]}
VOTED = utterance("u1", "明日、札幌の天期", annotations=[{"annotator": name, **TAGS} for name in "abc"])
GRADED = context(candidates=[{"votes": votes("OOT")}, {"votes": votes("XXT")}])


@pytest.mark.parametrize(
    ("new", "words", "is_cut"),
    [
        ("京王線で京都から金沢まで", "京都", False),
        ("金沢から京都まで", "京都", False),
        ("京都駅から金沢まで", "京都", False),
        ("🚃京都から", "京都", False),
        ("京の都から金沢まで", "京の都", True),
        ("大阪から金沢まで", "大阪", True),
        ("から金沢まで", "", True),
    ],
)
def test_a_span_finds_its_words(new, words, is_cut):
    moved = move("京都から金沢まで", new, 0, 2)
    assert (new[moved.start : moved.end], moved.is_cut) == (words, is_cut)


@given(st.text("あい ", min_size=6, max_size=10), st.text("あいう ", min_size=1, max_size=10))
def test_moved_spans_never_overlap_and_keep_their_words_or_are_in_doubt(old, new):
    spans = [Span(at, at + 2, str(at)) for at in (0, 2, 4) if old[at : at + 2].strip()]
    placed, cut = moved_spans(spans, old, new)
    covered = [at for each in placed for at in range(each.start, each.end)]
    assert len(covered) == len(set(covered))
    assert all(0 <= at < len(new) for at in covered)
    words = {each.label: new[each.start : each.end] for each in placed}
    assert all(each in cut or words[each.label] == old[each.start : each.end] for each in spans)


def test_spans_move_in_votes_gold_suggestions_and_final_labels_and_move_back(load, export):
    project = load([VOTED | TAGS | {"final": True}])
    item, before = project.items.get(), export()
    make_gold(item)
    Suggestion.objects.create(item=item, value=TAGS)
    change = edit_item(item, None, {"text": "ねえ明日、札幌の天気"})
    [record] = export()
    said = [record, *record["annotations"], Gold.objects.get().value, Suggestion.objects.get().value]
    assert [each["slots"] for each in said] == [[span(5, 7)]] * 6
    assert Answer.objects.count() == 6
    undo(change)
    assert (export(), Gold.objects.get().value) == (before, TAGS)


def test_a_cut_span_asks_and_its_tags_are_kept_or_asked_for_again(load, export, annotator):
    project = load([VOTED])
    item, before, editor = project.items.get(), export(), annotator(project, "r", "researcher")
    with pytest.raises(Doubtful, match="札幌"):
        edit_item(item, editor.user, {"text": "明日、小樽市の天期"})
    assert export() == before

    undo(edit_item(item, editor.user, {"text": "明日、小樽市の天期"}, KEEP))
    change = edit_item(item, editor.user, {"text": "明日、そちらの天期"}, ASK_AGAIN)
    [record] = export()
    assert (record["intent"], "slots" in record, len(record["annotations"])) == ("Weather", False, 3)
    assert editor.work()["item"]["given"] == {"intent": "Weather"}
    undo(change)
    assert export() == before


def test_a_rewritten_reply_alone_is_graded_again(load, export, annotator):
    project = load([GRADED])
    edit_item(project.items.get(), None, {"reply-1": "全く別の返事"}, ASK_AGAIN)
    assert [each.get("votes") for each in export()[0]["candidates"]] == [votes("OOT"), None]
    assert [each["text"] for each in annotator(project, "w").work()["item"]["candidates"]] == ["全く別の返事"]


@pytest.mark.parametrize(("reloads", "sent"), [(False, span(0, 2)), (True, span(3, 5))])
def test_an_answer_is_about_the_text_that_was_on_the_screen(load, export, annotator, reloads, sent):
    project = load([utterance(), utterance("u2", "仙台", intent="Weather", slots=[span(0, 2)])])
    worker = annotator(project, "w")
    work = worker.work()
    edit_item(project.items.get(key="u1"), None, {"text": "明日、札幌の天気"})
    if reloads:
        assert worker.work()["item"]["text"] == "明日、札幌の天気"
    assert worker.answer(work, {"intent": "Weather", "slots": [sent]}).status_code == 200
    assert export()[0]["annotations"] == [{"annotator": "w", **TAGS}]


def test_a_masked_detail_stays_hidden_and_is_not_lost(load, export):
    phone = "090-1234-5678"
    project = load([utterance(text=f"{phone}に電輪して", meta={"from": phone})])
    mask(project, project.items.all())
    shown = "●" * len(phone)
    edit_item(project.items.get(), None, {"text": f"{shown}に電話して"}, meta={"from": shown, "n": 1})
    item = project.items.get()
    assert (item.unmasked["text"], item.meta) == (f"{phone}に電話して", {"from": phone, "n": 1})
    assert phone[:3] not in str(export())
    edit_item(item, None, {"text": f"{shown[:6]}に電話して"})
    assert export()[0]["text"] == f"{shown[:6]}に電話して"


def test_an_edited_copy_goes_its_own_way_with_the_votes(load, export, annotator):
    project = load([utterance(key, split="train") for key in "ab"] + [VOTED], "--overlap", 1)
    worker = annotator(project, "w")
    worker.answer(worker.work(), {"intent": "Weather", "slots": [span(0, 2)]})
    edit_item(project.items.get(key="b"), None, {"text": "明日、札幌の天気"})
    assert [each["slots"] for each in export()[:2]] == [[span(0, 2)], [span(3, 5)]]


def form_of(client, address):
    page = client.get(address).text
    fields = {
        name: unescape(text) for name, text in re.findall(r'<textarea name="(.+?)".*?>\n(.*?)<', page, re.S)
    }
    return fields | {
        name: unescape(seen) for name, seen in re.findall(r'name="(seen-\w+)" value="(.*?)"', page)
    }


def test_the_page_asks_and_two_tabs_keep_each_others_edits(load, export, browser_of):
    project = load([GRADED])
    client, address = browser_of(project), f"/p/p/items/{project.items.get().pk}/edit/"
    form = form_of(client, address)
    assert "Do the grades still hold?" in client.post(address, form | {"reply-0": "直した"}).text
    assert client.post(address, form | {"reply-0": "直した", "answers": "keep"}).status_code == 302
    assert "changed this meanwhile" in client.post(address, form | {"reply-0": "別の"}).text
    assert "no JSON object" in client.post(address, form | {"meta": "{a"}).text
    assert client.post(address, form | {"meta": '{"a": 1}'}).status_code == 302
    [record] = export()
    assert (record["meta"], record["candidates"][0]["text"]) == ({"a": 1}, "直した")


def test_an_item_and_a_candidate_are_added_once_and_undone(load, export, browser_of):
    project = load([GRADED])
    client, before = browser_of(project), export()
    new = {"context": "調子は？\r\n眠いです", "candidates": "早く寝ましょう\r\n\r\nそうですか", "id": "mine"}
    assert client.post("/p/p/items/new/", new).status_code == 302
    assert "there already" in client.post("/p/p/items/new/", new).text
    address, part = f"/p/p/items/{project.items.earliest('pk').pk}/edit/", {"add": 1, "part-text": "足した"}
    assert client.post(address, part).status_code == 302
    assert "that candidate already" in client.post(address, part).text
    first, added = export()
    assert first["candidates"][2] == {"id": "r2", "text": "足した"}
    assert [turn["speaker"] for turn in added["context"]] == ["system", "user"]
    for change in project.changes.all():
        undo(change)
    assert export() == before
    assert client.post("/p/p/items/new/", new).status_code == 302
    assert export()[1] == added


def test_the_api_asks_and_refuses_a_stale_edit(load, export, annotator):
    project = load([VOTED])
    script, address = (
        annotator(project, "r", "researcher"),
        f"/api/v1/projects/p/items/{project.items.get().pk}/texts/",
    )
    edit = {"texts": {"text": "明日、小樽の天気"}, "revision": script.client.get(address).json()["revision"]}

    def patch(body):
        return script.client.patch(address, body, content_type="application/json").json()

    assert patch(edit)["field"] == "answers"
    assert patch(edit | {"answers": "keep"})["change"]
    assert patch(edit | {"answers": "keep"})["change"] is None
    assert "meanwhile" in patch(edit | {"texts": {"text": "明日、小樽の天気は"}})["detail"]
    assert script.post("projects/p/items/", utterance("u2", intent="Weather")).status_code == 201
    assert [each["text"] for each in export()] == ["明日、小樽の天気", "札幌の天気"]


def test_an_earlier_run_keeps_the_texts_and_labels_that_it_saw(load, browser_of):
    project = load(with_splits(labelled_utterances(30)))
    run = stored_run(project, wrong_on("u0"))

    def seen():
        measure_run(run)
        return run.metrics, [stored_examples(run.snapshot, split) for split in ("train", "dev", "test")]

    before = seen()
    for key in ("u0", "u20"):
        item = project.items.get(key=key)
        edit_item(item, None, {"text": f"えっと{item.content['text']}"})
        load([{"id": key, "intent": "Other"}], "--update")
    assert seen() == before
    shown = browser_of(project).get(f"/p/p/runs/{run.pk}/examples/").text
    assert "の天気は" in shown and "えっと" not in shown
    assert stored_run(project, wrong_on("u0")).metrics != run.metrics
