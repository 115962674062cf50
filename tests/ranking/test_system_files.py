"""The system of a reply comes in from every kind of file, and goes out again."""

import json
import zipfile

import pytest
from django.core.management import CommandError

from tests.samples import write


@pytest.fixture
def read(command, export, tmp_path):
    """Import files, given as their text by name, and give each context's replies by system."""

    def run(files, *options):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        command("import", "p", *(tmp_path / name for name in files), *options)
        return [{each.get("system"): each["text"] for each in one["candidates"]} for one in export()]

    return run


@pytest.mark.parametrize("heading", ["system", "Model", "システム名"])
def test_a_column_names_the_system(read, heading):
    sheet = f"context,{heading},reply\n雨だ,a,傘は？\n雨だ,b,傘は？\n暑い,a,夏だね\n"
    assert read({"s.csv": sheet}) == [{"a": "傘は？", "b": "傘は？"}, {"a": "夏だね"}]


def test_a_column_of_system_prompts_is_no_name(read):
    assert read({"s.csv": "system,prompt,response\nあなたは助手です。,雨だ,傘は？\n"}) == [{None: "傘は？"}]


@pytest.mark.parametrize(
    "headings",
    ["alpha,beta", "reply_alpha,reply_beta", "応答（alpha）,応答（beta）", "alphaの応答,betaの応答"],
)
def test_a_sheet_has_a_column_for_each_system(read, export, headings):
    rows = "1,雨だ,天気の話です,傘はありますか,そうですね\n2,暑い,夏の話です,夏ですものね,\n"
    sheet = f"id,context,topic,{headings}\n{rows}"
    assert read({"s.csv": sheet}) == [
        {"alpha": "傘はありますか", "beta": "そうですね"},
        {"alpha": "夏ですものね"},
    ]
    assert export()[0]["meta"] == {"topic": "天気の話です"}


def test_such_a_sheet_may_hold_grades(read, export):
    read({"s.csv": "context,gpt-4,gpt-4 grade,gpt-4o,gpt-4o 佐藤,確認\n雨だ,傘はある？,○,そうですね,×,○\n"})
    [record] = export()
    assert [each["votes"] for each in record["candidates"]] == [
        [{"annotator": "imported", "label": "O"}],
        [{"annotator": "佐藤", "label": "X"}],
    ]
    assert record["meta"] == {"確認": "○"}


def test_one_unknown_column_is_not_guessed_to_be_a_system(read):
    sheet = {"s.csv": "context,kotae\n雨だ,傘はありますか\n"}
    with pytest.raises(CommandError, match="candidate"):
        read(sheet)
    assert read(sheet, "--column", "kotae=system_reply") == [{"kotae": "傘はありますか"}]


def test_a_late_sheet_without_ids_joins_the_contexts(read):
    read({"s.csv": "context,alpha,beta\n雨だ,傘はありますか,そうですね\n"})
    [replies] = read({"gamma.csv": "context,reply\n雨だ ,濡れないで\n"}, "--system-from", "file")
    assert list(replies) == ["alpha", "beta", "gamma"]


def chat(reply, **more):
    messages = [{"role": "user", "content": "雨だ"}, {"role": "assistant", "content": reply}]
    return json.dumps({"messages": messages, **more}) + "\n"


def test_chats_of_several_models_meet_in_their_contexts(read):
    files = {"1.jsonl": chat("傘は？", model="a"), "2.jsonl": chat("そう", model="b")}
    assert read(files) == [{"a": "傘は？", "b": "そう"}]
    assert read({"c.jsonl": chat("へえ")}, "--system-from", "file") == [
        {"a": "傘は？", "b": "そう", "c": "へえ"}
    ]


@pytest.mark.parametrize("field", [{"model": "a"}, {"system": "You are a helpful assistant"}])
def test_a_log_of_one_model_compares_nothing(read, export, field):
    assert read({"1.jsonl": chat("傘は？", **field)}) == [{None: "傘は？"}]
    assert export()[0]["meta"] == field


def test_a_log_names_each_dialogues_system(read):
    log = (
        "dialogue,speaker,text,model\nd1,user,雨だ,a\nd1,system,傘は？,\nd2,user,暑い,b\nd2,system,夏だね,b\n"
    )
    assert read({"log.csv": log}) == [{"a": "傘は？"}, {"b": "夏だね"}]


@pytest.mark.parametrize(
    ("folders", "systems"), [("AB", ["A", "B"]), ("AA", [None, None]), (["dev", "test"], [None, None])]
)
def test_the_folders_of_a_dbdc_archive_name_the_systems(command, export, tmp_path, folders, systems):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        for number, folder in enumerate(folders):
            turns = [
                {"turn-index": 0, "speaker": "U", "utterance": f"話題{number}"},
                {"turn-index": 1, "speaker": "S", "utterance": "へえ"},
            ]
            log = json.dumps({"dialogue-id": f"d{number}", "turns": turns})
            archive.writestr(f"all/{folder}/{number}.log.json", log)
    command("import", "p", tmp_path / "logs.zip")
    assert [record["candidates"][0].get("system") for record in export()] == systems
    command("export", "p", "--format", "dbdc", "--output", tmp_path / "out.zip")
    command("import", "q", tmp_path / "out.zip")
    assert export(slug="q") == export()


def test_a_file_for_each_system_makes_one_item_of_a_context(command, export, tmp_path):
    turns = [{"speaker": "user", "text": "雨だ"}]
    files = [
        write(
            tmp_path / f"{name}.jsonl",
            [{"id": "c", "context": turns, "candidates": [{"text": "はい", "system": name}]}],
        )
        for name in "ab"
    ]
    command("import", "p", *files, *files)
    assert [(each["id"], each["system"]) for each in export()[0]["candidates"]] == [("r0", "a"), ("r1", "b")]


def test_a_system_that_repeats_a_few_replies_is_no_category(read):
    dull, moods = ["なるほど。", "そうなんですね", "それで？"], ["ポジティブ", "ネガティブ", "ニュートラル"]
    rows = [f"{at}番の話,{at}番ですね,{dull[at % 3]},{moods[at % 3]}\n" for at in range(12)]
    replies = read({"s.csv": "context,proposed,dull,mood\n" + "".join(rows)})
    assert replies[0] == {"proposed": "0番ですね", "dull": "なるほど。"}
