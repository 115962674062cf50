"""A choice about a personal detail holds wherever the detail is, now or later."""

import gzip
import io
import json
import zipfile

import pytest
from django.core.management import CommandError
from pyarrow import parquet

from annotation.datasets import downloads
from annotation.datasets.exporting import export_records, writers_of
from annotation.files.formats import Losses
from annotation.projects.models import Item
from annotation.work import queue
from annotation.work.models import SeatState
from tests.samples import HOSTILE, span, utterance, write

PHONE = "090-0000-1234"
MASKED = "●" * len(PHONE)


def chat(key, *turns, candidate="はい"):
    speakers = (["user", "system"] * len(turns))[: len(turns)][::-1]
    context = [{"speaker": who, "text": text} for who, text in zip(speakers, turns, strict=True)]
    return {"id": key, "context": context, "candidates": [{"text": candidate}]}


CHATS = [
    chat("first", f"番号は{PHONE}"),
    chat("next", f"番号は{PHONE}", "はい", "よろしく"),
    chat("other", "こんにちは", candidate="０９０の００００の１２３４へどうぞ"),
    chat("clean", "こんばんは"),
]


class Researcher:
    def __init__(self, project, annotator):
        self.project, self.person = project, annotator(project, "researcher", "researcher")
        self.stranger = annotator(project, "someone").member

    def by_item(self, action, *keys):
        items = list(Item.objects.filter(key__in=keys).values_list("pk", flat=True))
        assert self.person.post("projects/p/privacy/", {"action": action, "items": items}).status_code == 204

    def choose(self, action, text, **more):
        return self.person.post("projects/p/privacy/details/", {"action": action, "texts": [text], **more})

    def get(self, path):
        return self.person.client.get(f"/api/v1/projects/p/{path}").json()["results"]

    def for_hire(self):
        """The items that a hired worker could be given."""
        return {seat.item.key for seat in queue.seats_for(self.stranger, True, SeatState.OPEN)}


@pytest.fixture
def researcher(load, annotator):
    return lambda records: Researcher(load(records), annotator)


def test_a_detail_is_listed_once_however_many_items_have_it(researcher):
    person = researcher(CHATS)
    assert person.get("privacy/details/") == [{"text": PHONE, "sort": "phone", "items": 3}]
    assert person.for_hire() == {"clean"}


def test_a_mask_holds_in_other_items_and_later_imports_until_it_is_taken_back(researcher, load, export):
    person = researcher(CHATS)
    before = export()
    person.by_item("mask", "first")
    load([chat("later", "09000001234にかけて")])
    assert "1234" not in str(export()) and "１２３４" not in str(export())
    assert person.for_hire() == {"first", "next", "other", "clean", "later"}
    assert person.get("items/?q=1234") == []
    assert load(CHATS).report["added"] == load(export()).report["added"] == 0
    person.by_item("reconsider", "later")
    assert (export()[:4], person.for_hire()) == (before, {"clean"})


def test_an_export_is_read_back_after_its_mask_was_taken_back(researcher, load, export):
    person = researcher(CHATS)
    person.choose("mask", PHONE)
    masked = export()
    person.choose("reconsider", PHONE)
    assert load(masked).report["already_there"] == 4
    with pytest.raises(CommandError, match="other text"):
        load([chat("first", f"電話は{MASKED}")])


def test_leaving_out_holds_likewise_and_spares_a_withdrawal_for_another_reason(researcher, load, export):
    person = researcher(CHATS)
    person.by_item("withdraw_alone", "other")
    assert [each["id"] for each in export()] == ["first", "next", "clean"]
    person.by_item("withdraw", "first")
    load([chat("later", f"{PHONE}にかけて")])
    assert [each["id"] for each in export()] == ["clean"]
    assert not person.project.assignments.exclude(item__key="clean").exists()
    person.by_item("restore", "first")
    assert [each["id"] for each in export()] == ["first", "next", "clean", "later"]
    assert person.for_hire() == {"clean"}
    person.choose("allow", PHONE)
    assert person.for_hire() == {"first", "next", "clean", "later"}


def test_an_item_with_no_detail_is_withdrawn_alone(researcher):
    person = researcher([chat("a", "こんばんは"), chat("b", "こんばんは", "はい", "またね")])
    person.by_item("withdraw", "a")
    assert person.for_hire() == {"b"}


def test_an_item_is_held_until_each_of_its_details_is_decided(researcher, load, export):
    person = researcher([utterance("a", "山田花子です。架空区見本町1-2-3に住んでます")])
    person.choose("allow", "架空区見本町1-2-3")
    assert person.for_hire() == set()
    person.by_item("mask", "a")
    load([utterance("b", "架空区見本町1-2-3の天気"), utterance("c", "山田花子の曲")])
    texts = ["●●●●です。架空区見本町1-2-3に住んでます", "架空区見本町1-2-3の天気", "●●●●の曲"]
    assert ([each["text"] for each in export()], person.for_hire()) == (texts, {"a", "b", "c"})


def test_a_mask_leaves_the_slot_beside_it(researcher, export):
    researcher([utterance("a", "03-1234-5678 7時に", slots=[span(13, 15, "time")])]).by_item("mask", "a")
    [record] = export()
    assert (record["text"], record["slots"]) == ("●" * 12 + " 7時に", [span(13, 15, "time")])


def test_any_selection_is_masked_even_a_part_of_a_word(researcher, export):
    person = researcher([utterance("a", "見本高校の会員番号はAB12345"), utterance("b", "見本高校まで")])
    item = person.project.items.get(key="a").pk
    person.choose("mask", " 見本高校 ")
    person.choose("mask", "2345", item=item)
    assert [each["text"] for each in export()] == ["●●●●の会員番号はAB1●●●●", "●●●●まで"]
    for text in ("別の高校", "●●●●", " "):
        assert person.choose("mask", text, item=item).status_code == 400
    person.choose("reconsider", "見本高校")
    assert export()[1]["text"] == "見本高校まで"
    assert [each["text"] for each in person.get("privacy/details/?list=masked")] == ["2345"]


def test_a_choice_is_the_project_s_own(researcher, load, export):
    researcher(CHATS).by_item("mask", "first")
    load(CHATS, slug="q")
    assert PHONE in str(export(slug="q"))


def test_a_choice_that_was_cut_short_is_finished_before_an_export(researcher, export, monkeypatch):
    person = researcher(CHATS)
    with monkeypatch.context() as patch:
        patch.setattr("annotation.changes.starting.SMALL", 0)  # and no worker comes
        person.choose("mask", PHONE)
    assert person.project.items.filter(privacy="suspect").count() == 3
    assert PHONE not in str(export())


@pytest.mark.parametrize("action", ["mask", "leave-out"])
def test_mining_spreads_no_detail_and_brings_none_back(command, export, tmp_path, action):
    def mine(*numbers):
        said = [
            ["連絡先は？", f"連絡は{PHONE}まで", f"{number}日にかけます", f"{number}日ですね"]
            for number in numbers
        ]
        chats = [{"id": f"d{number}", "turns": turns} for number, turns in zip(numbers, said, strict=True)]
        chats.append({"id": f"other{numbers[0]}", "turns": ["連絡先は？", "秘密です"]})
        chats = [each | {"split": "train"} for each in chats]
        command("mine", "p", write(tmp_path / "chats.jsonl", chats), "--set", "candidates=5")

    mine(1, 2)
    assert PHONE not in str([each for each in export() if each["group"] == "other1"])
    command("privacy", "p", f"--{action}", PHONE)
    mine(3, 4)
    assert PHONE not in str(export()) and (MASKED in str(export())) == (action == "mask")
    assert "other3" in [each["group"] for each in export()]


def _readable(data):
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return b"".join(_readable(archive.read(name)) for name in archive.namelist())
    if data.startswith(b"PAR1"):
        return str(parquet.read_table(io.BytesIO(data)).to_pylist()).encode()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


@pytest.mark.parametrize("kind", ["nlu", "ranking"])
def test_no_format_has_a_masked_text_id_group_or_meta(load, command, kind):
    text = "hanako@example.comへ"
    record = utterance(text=text, intent="Send", slots=[]) if kind == "nlu" else chat("", text)
    envelope = {"group": "hanako@example.com", "meta": {"by": [{"line": "LINEはhanako_0101です"}]}}
    project = load([record | envelope | {"id": f"hanako@example.com-{number}"} for number in (1, 2)])
    command("privacy", "p", "--mask-all")
    for name, writer in writers_of(project.kind).items():
        written = _readable(b"".join(writer.write(export_records(project, writer=writer), Losses())))
        assert (written or name == "preferences") and b"hanako" not in written, name


def test_a_pseudonym_is_stable_and_unique_and_is_read_back(load, command, export, tmp_path, browser_of):
    records = [
        utterance(f"{name}@example.com-{number}", intent="A", split="test", group=f"{name}@example.com")
        for name in ("hanako", "michio")
        for number in (1, 2)
    ]
    project = load(records)
    command("privacy", "p", "--mask-all")
    masked = export()
    assert (len({each["id"] for each in masked}), len({each["group"] for each in masked})) == (4, 2)
    item, client = project.items.first(), browser_of(project, "reviewer")
    pages = ["/p/p/items/", f"/p/p/items/{item.pk}/", f"/api/v1/projects/p/items/?key={masked[0]['id']}"]
    for page in map(client.get, pages):
        assert masked[0]["id"][:15] in page.text and "example.com" not in page.text

    for given in (records, masked):
        assert load(given).report["already_there"] == 4
        predictions = write(tmp_path / "out.jsonl", [{"id": each["id"], "intent": "A"} for each in given])
        assert (
            json.loads(command("evaluate", "p", "--predictions", predictions, "--json"))["intent_accuracy"]
            == 1
        )
    load([records[0] | {"id": "hanako@example.com-3"}])
    assert export()[:4] == masked and export()[4]["group"] == masked[0]["group"]

    command("privacy", "p", "--reconsider", "hanako@example.com")
    assert export()[0]["id"] == records[0]["id"] and load(masked).report["added"] == 0
    command("privacy", "p", "--mask", "hanako@example.com")
    assert export()[:4] == masked


def test_a_file_that_was_written_before_a_mask_is_no_longer_given_out(researcher):
    person = researcher(CHATS)
    downloads.request_export(person.project, "xlsx", "", "plain")
    assert downloads.recent(person.project).count() == 1
    person.choose("mask", PHONE)
    assert not downloads.recent(person.project).exists()


def test_the_page_shows_a_selection_as_text_and_says_what_is_wrong(load, browser_of):
    project = load([utterance(text=f"{HOSTILE}です")])
    client, item = browser_of(project), project.items.get().pk
    page = client.post("/p/p/privacy/", {"choice": "mask", "text": HOSTILE, "item": item}, follow=True)
    assert "Items that have it: 1." in page.text
    assert "<img src=x" not in page.text + client.get("/p/p/privacy/?list=masked").text
    page = client.post("/p/p/privacy/", {"choice": "mask", "text": "ない", "item": item}, follow=True)
    assert "is not in this item" in page.text
    assert "NUL" in client.post("/p/p/privacy/", {"choice": "mask", "text": "a\0"}, follow=True).text
