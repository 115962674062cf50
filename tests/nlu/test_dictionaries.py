import json
from itertools import count

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotation.assistance.models import Options
from annotation.core.tokens import tokenise
from annotation.datasets.splitting import deal_again
from annotation.projects.models import Project
from annotation.quality.gold_items import make_gold, save_rules
from annotation.work import suggestions
from nlu import relabelling
from nlu.dictionaries import storing
from nlu.domain.dictionary import Dictionary, key_of
from nlu.domain.examples import model_input
from nlu.ml.finishing import Finisher
from nlu.models import Entry
from tests.samples import HOSTILE, span, utterance

STATIONS = "slot,phrase,value\nstation,京都,KYO\nstation,シブヤ,\nstation,ガーラ湯沢,GALA\n"
RASA = """version: "3.1"
nlu:
- lookup: station
  examples: |
    - 東京
    - 上野
- synonym: 東京
  examples: |
    - 東京駅
- synonym: credit
  examples: |
    - クレカ
- regex: zip
  examples: |
    - \\d{7}
- intent: go
  examples: |
    - [新大阪](station:大阪)から[京都](station)へ
    - [とうきょう](station:東京)へ
    - [名駅]{"entity": "station", "value": "名古屋"}まで
"""


@pytest.fixture
def add(command, tmp_path):
    def run(text, *options, name="list.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return json.loads(command("dictionary", "p", tmp_path / name, "--json", *options))

    return run


@pytest.fixture
def project(load):
    return load(
        [utterance("seed", "大阪まで", intent="Go", slots=[span(0, 2, "station")])], "--split", "train"
    )


def listed(project):
    return {
        (each.slot, each.phrase, each.value) for each in storing.shown(project, list(storing.search(project)))
    }


def frozen(project):
    return project.kind.frozen_labels(project).get("dictionary")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("東京都から京都まで", ["京都"]),
        ("ｼﾌﾞﾔとしぶやとシブヤ", ["ｼﾌﾞﾔ", "しぶや", "シブヤ"]),
        ("しぶやまで行く", ["しぶや"]),
        ("ｶﾞｰﾗ湯沢かカ\u3099ーラ 湯沢", ["ｶﾞｰﾗ湯沢", "カ\u3099ーラ 湯沢"]),
        ("京都駅前の京都", ["京都駅前", "京都"]),
        ("😀 ＮＥＷ York, not newer yorkies", ["ＮＥＷ York"]),
        ("シブヤンキー", []),
    ],
)
def test_whole_words_are_found_in_any_width_or_kana(text, found):
    phrases = {
        key_of(each): each for each in ("京都", "京都駅前", "シブヤ", "ガーラ湯沢", "new york", "york")
    }
    dictionary = Dictionary({"listed": {"station": phrases}, "tagged": {}, "values": {}})
    matches = dictionary.find(text, [token[:2] for token in tokenise(text)])
    assert [text[start:end] for start, end, _ in matches] == found


@pytest.mark.parametrize(("text", "is_unsure"), [("シブヤ", False), ("シブヤまで", False), ("ぬぽぺ", True)])
def test_a_listed_name_does_not_make_a_text_strange(text, is_unsure):
    dictionary = {"listed": {"station": {key_of("シブヤ"): "シブヤ"}}, "tagged": {}, "values": {}}
    config = {"dictionary": dictionary, "familiar": ["まで", "で "], "strange_up_to": 0.3}
    prediction = {"intent": "Go", "slots": [], "confidence": 0.9, "intent_chances": [0.9, 0.1]}
    finished = Finisher(config | {"unsure_below": 0.5}).finish(model_input({"text": text}), prediction)
    assert finished["unsure"] == is_unsure


def test_a_sheet_as_excel_saves_it(project, add):
    added = add(
        "駅の一覧\r\n\r\n値;語句;スロット\r\nKYO; 京都 ;station\r\nX;京都;station\r\n;牛丼;menu\r\n",
        encoding="cp932",
    )
    assert listed(project) == {("station", "京都", "KYO"), ("menu", "牛丼", "")}
    assert (added["new_slots"], added["other_values"]) == (["menu"], ["京都"])
    add("天丼\n親子丼\n", "--slot", "menu", "--replace")
    assert listed(project) == {("menu", "天丼", ""), ("menu", "親子丼", "")}
    assert Entry.objects.count() == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("station,京都\n", "line 1: The table needs a header"),
        ("slot,phrase\nnew,京都\nnew,\n", "line 3: phrase: The text is empty"),
        ("slot,phrase\n,京都\n", "line 2: slot: The text is empty"),
        ("slot,phrase\nnew,京都,奈良\n", "line 2: This row has more cells"),
        ('slot,phrase\nnew,"京都\n奈良"\n', "line 2: phrase: The cell has several lines"),
        (f"slot,phrase\nnew,{'長' * 101}\n", "line 2: phrase: .* limit is 100"),
        ("slot,phrase\n", "no phrases"),
        pytest.param(
            "slot,phrase\n" + "".join(f"駅{n},station\n" for n in range(501)), "column", id="swapped"
        ),
    ],
)
def test_a_bad_sheet_names_its_line_and_changes_nothing(project, add, text, cause):
    with pytest.raises(CommandError, match=cause):
        add(text)
    assert not project.dictionaries.exists()
    assert project.slots.count() == 1


def test_spellings_of_a_slot_are_one_slot(project, add):
    added = add("slot,phrase\nStation,京都\nｓｔａｔｉｏｎ,奈良\nMenu,天丼\nmenu,牛丼\nmenu,親子丼\n")
    assert (added["slots"], added["new_slots"]) == ({"station": 2, "menu": 3}, ["menu"])


def test_the_slots_that_it_brought_go_with_it_unless_they_are_in_use(project, add, load, command):
    def slots():
        return set(project.slots.values_list("name", flat=True))

    add("slot,phrase\nstaton,京都\nmenu,牛丼\nshop,松屋\nline,山手線\n")
    second = add("slot,phrase\nstation,京都\nmenu,牛丼\nshop,松屋\nline,山手線\n", "--replace")
    assert slots() == {"station", "menu", "shop", "line"}
    load([utterance("lunch", "牛丼を", slots=[span(0, 2, "menu")])])
    add("吉野家\n", "--slot", "shop", name="shops.txt")
    command("dictionary", "p", "--delete", second["id"])
    assert slots() == {"station", "menu", "shop"}


def test_rasas_lookup_tables_and_synonyms(project, add):
    add(RASA, name="nlu.yml")
    dictionary = Dictionary(frozen(project))
    assert set(dictionary.frozen["listed"]["station"].values()) == {"東京", "上野", "東京駅"}
    values = [dictionary.value("station", said) for said in ("上野", "東京駅", "新大阪", "名駅", "京都")]
    assert values == ["上野", "東京", "大阪", "名古屋", None]
    assert dictionary.value("card", "くれか") == "credit"
    assert project.slots.count() == 1


def test_spans_come_from_train_alone_and_go_with_their_item(load, command):
    def tagged(key, text, split="train"):
        return utterance(key, text, slots=[span(0, 2)], split=split)

    plain = [utterance(f"n{n}", f"今日は{n}度", slots=[], split="train") for n in range(2)]
    records = [tagged("a", "札幌の天気"), tagged("b", "仙台の天気"), tagged("c", "今日の天気")]
    project = load([*records, tagged("t", "那覇の天気", "test"), *plain])
    for _ in range(2):
        command("dictionary", "p", "--from-train")
    assert sorted(each.phrase for each in storing.search(project)) == ["仙台", "札幌"]
    project.items.filter(key="a").update(withdrawn=True)
    assert (frozen(project)["listed"], frozen(project)["tagged"]) == ({}, {"city": {"仙台": "仙台"}})


def test_what_it_tagged_does_not_reach_test_by_splitting_again(project, load, add, annotator, monkeypatch):
    monkeypatch.setattr(suggestions, "is_withheld", lambda pk: False)
    add(STATIONS)
    Project.objects.update(dev_share=0, test_share=0)
    project = load([utterance(f"new{n}", f"京都へ{n}") for n in range(7)], "--overlap", 1)
    a = annotator(project, "a")
    work = a.work()
    for _ in range(5):
        work = a.answer(work, {"intent": "Go", **work["suggestion"]}).json()["next"]
    assert "suggestion" in work
    Project.objects.update(test_share=99)
    deal_again(Project.objects.get())
    moved = project.items.filter(key__startswith="new", split="test")
    # Its suggestion is on the screen, so the sixth stays in train too.
    unseen = a.answer(work, {"intent": "Go", **work["suggestion"]}).json()["next"]
    assert [item.key for item in moved] == [unseen["item"]["id"]]
    assert "suggestion" not in unseen


def test_it_tags_training_items_with_no_model_and_no_worker(project, load, add, annotator, monkeypatch):
    monkeypatch.setattr(suggestions, "is_withheld", lambda pk: False)
    add(STATIONS)
    load(
        [utterance(split, f"東京都からｼﾌﾞﾔへ{split}", split=split) for split in ("train", "dev", "test")],
        "--overlap",
        1,
    )
    load([utterance("gold", "京都へ", intent="Go", slots=[span(0, 2, "station")], split="train")])
    load([utterance(f"more{n}", f"京都へ{n}", split="train") for n in range(6)], "--overlap", 1)
    make_gold(project.items.get(key="gold"))
    save_rules(project, {"share": 50})
    a, met = annotator(project, "a"), {}
    work = a.work()
    while work["assignment"]:
        met[work["item"]["id"]] = work.get("suggestion")
        if work["item"]["id"] == "more3":
            Options.objects.update_or_create({"suggest": False}, project=project)
        work = a.answer(work, {"intent": "Go", "slots": [span(0, 2, "station")]}).json()["next"]
    assert met["train"] == {"slots": [span(5, 9, "station")]}
    assert list(met).index("gold") < list(met).index("more3")
    assert [met[key] for key in ("dev", "test", "gold", "more5")] == [None] * 4


def test_entries_follow_a_renaming_and_a_merger_and_its_undo(project, add, command):
    add(STATIONS + "menu,牛丼,\n")
    relabelling.update(project.slots.get(name="station"), "駅")
    assert list(frozen(project)["listed"]) == ["駅", "menu"]
    relabelling.merge(project.slots.get(name="menu"), project.slots.get(name="駅"))
    assert {slot for slot, *_ in listed(project)} == {"駅"}
    command("changes", "p", "--undo", project.changes.latest("pk").pk)
    assert ("menu", "牛丼", "") in listed(project)
    assert add("slot,phrase\nstation,奈良\n")["slots"] == {"駅": 1}
    relabelling.delete(project.slots.get(name="menu"))
    assert list(frozen(project)["listed"]) == ["駅"]


def test_a_masked_detail_is_not_shown_or_frozen(project, load, add, command):
    load([utterance("phone", "090-1234-5678に電話")])
    add("slot,phrase\nstation,090-1234-5678\nstation,京都\n")
    command("privacy", "p", "--mask-all")
    assert "1234" not in repr([listed(project), frozen(project)])


def test_the_page_adds_shows_downloads_and_removes(project, browser_of):
    client, address, numbers = browser_of(project), "/p/p/nlu/dictionaries/", count()

    def upload(content):
        file = SimpleUploadedFile(f"{next(numbers)}.csv", content)
        return client.post(address, {"add": "", "file": file}, follow=True).text

    assert "0.csv line 1" in upload(b"a,b\n")
    assert HOSTILE not in upload(f"{STATIONS}station,{HOSTILE},=1+1\n".encode())
    [entry] = client.get(address, {"q": "しぶ"}).context["entries"]
    for _ in range(2):  # as from two tabs
        assert client.post(address, {"entry": entry.pk}).status_code == 302
    before, first = listed(project), project.dictionaries.get()
    saved = client.get(f"{address}{first.pk}/").getvalue()
    assert len(before) == 3 and b"'=1+1" in saved
    client.post(address, {"delete": first.pk})
    assert not Entry.objects.exists()
    upload(saved)
    assert listed(project) == before
