"""LINE's talks as its apps save them, and corpora of chats as they are published."""

import json
import zipfile

import pytest
from django.core.management import CommandError

from annotation.files.corpora import read_corpus
from annotation.files.sources import Source

IPHONE = """\ufeff[LINE] 山田 花子とのトーク履歴\r
保存日時：2024/05/06 9:00\r
\r
2024/05/04(土)\r
09:05\t山田 花子\t雨だ\r
09:05\t山田 花子\t[スタンプ]\r
09:06\t山田 花子\t傘がない\r
09:07\tAi\t"貸すよ
""青い""の"\r
09:08\t\u2068山田 花子\u2069がメッセージの送信を取り消しました\r
13:10\tAi\t☎ 通話時間 0:15\r
\r
2024/05/05(日)\r
10:00\tAi\t晴れた\r
10:01\t山田 花子\t返すね\r
"""
ANDROID = """[LINE] Chat history with 山田 花子
Saved on: 5/6/2024, 9:00 AM

Sat, 5/4/2024
9:05 AM\t山田 花子\t雨だ
9:05 AM\t山田 花子\t[Sticker]
9:06 AM\t山田 花子\t傘がない
9:07 AM\tAi\t貸すよ
"青い"の
9:08 AM\t\t山田 花子 unsent a message.
1:10\u202fPM\tAi\t☎ Missed call

Sun, 5/5/2024
10:00 AM\tAi\t晴れた
10:01 AM\t山田 花子\t返すね
"""
COMPUTER = """2024.05.04 土曜日
09:05 山田 花子 雨だ
09:05 山田 花子 スタンプ
09:06 山田 花子 傘がない
09:07 Ai 貸すよ
"青い"の
09:08 山田 花子がメッセージの送信を取り消しました
13:10 Ai 画像
2024.05.05 日曜日
10:00 Ai 晴れた
10:01 山田 花子 返すね
"""
TALKS = {
    "iphone": IPHONE,
    "twelve hours": IPHONE.replace("\n09:", "\n午前9:").replace("\n13:", "\n午後1:"),
    "android": ANDROID,
    "out of a mail": COMPUTER.replace(" ", "\xa0").replace("\n", " \r\n"),
    "computer": COMPUTER,
    "computer in English": COMPUTER.replace("土曜日", "Saturday")
    .replace("日曜日", "Sunday")
    .replace("スタンプ", "Stickers")
    .replace("画像", "Photos")
    .replace("がメッセージの送信を取り消しました", " unsent a message."),
}
SAID = [["雨だ\n傘がない", '貸すよ\n"青い"の'], ["晴れた", "返すね"]]


@pytest.mark.parametrize("app", TALKS)
def test_each_day_of_a_talk_is_a_chat(read, tmp_path, app):
    name = "[LINE] 山田 花子とのトーク.txt"
    assert read(TALKS[app], name=name) == SAID
    assert "own notices, which were left out: 3." in read.said and "between people" in read.said
    assert len({each["group"] for each in read.records}) == 2
    assert "山田" not in json.dumps(read.records, ensure_ascii=False)
    assert [each.turns for each in read_corpus(Source.at(tmp_path / name))] == SAID


def test_a_sender_may_be_the_system_and_a_talk_may_grow(read):
    assert read(IPHONE, "--system-speaker", "Ai", name="a.txt") == SAID[:1]
    grown = read(f"{COMPUTER}10:02 Ai どうも\n", "--system-speaker", "Ai", name="b.txt")
    assert grown == [SAID[0], ["*晴れた", "返すね", "どうも"]]


def test_talks_of_one_day_stay_apart_even_when_their_files_are_joined(read):
    assert read(IPHONE + IPHONE.replace("雨だ", "雪だ"), name="a.txt") == [
        *SAID,
        ["雪だ\n傘がない", SAID[0][1]],
    ]


def on_a_computer(*lines):
    return "\n".join(["2024.05.04 土曜日", *lines])


def test_namesakes_are_two_people(read):
    lines = [f"09:0{at} 山田 {('花子', '太郎')[at % 2]} {text}" for at, text in enumerate("あいうえ")]
    assert read(on_a_computer(*lines), name="a.txt")[-1] == ["あ", "*い", "う", "え"]
    assert "in each line: 山田 花子, 山田 太郎." in read.said


@pytest.mark.parametrize(
    ("name", "options"), [("[LINE]Mary Ann.txt", []), ("a.txt", ["--sender-names", "Bo, Mary Ann"])]
)
def test_the_name_of_one_who_wrote_once_is_told_or_in_that_of_the_file(read, name, options):
    talk = on_a_computer("09:00 Mary Ann It is raining", "09:01 Bo Take mine")
    assert read(talk, *options, name=name) == [["It is raining", "Take mine"]]


@pytest.mark.parametrize("hour", ["08", "20"])
def test_a_timetable_in_a_message_stays_in_it(read, hour):
    plan = "予定\n2024/05/10(金)\n朝から\n10:00 集合 駅前\n12:00 昼食"
    talk = on_a_computer(
        f"{hour}:00 葵 やあ", f"{hour}:01 久保 {plan}", f"{hour}:02 葵 了解", f"{hour}:03 久保 では"
    )
    assert read(talk, name="a.txt")[-1] == ["やあ", f"*{plan}", "了解", "では"]


def test_a_date_that_cannot_be_read_is_not_taken_for_text(read):
    with pytest.raises(CommandError, match="line 5: No date comes before this message"):
        read(IPHONE.replace("(土)", "（六）"), name="a.txt")


@pytest.mark.parametrize("app", ["iphone", "computer"])
def test_a_talk_is_no_list_of_utterances(read, app):
    with pytest.raises(CommandError, match="for a ranking project, not for nlu"):
        read(TALKS[app], "--kind", "nlu", name="a.txt")


def test_a_talk_is_mined(command, export, tmp_path):
    (tmp_path / "a.txt").write_text(IPHONE)
    (tmp_path / "b.txt").write_text(COMPUTER.replace("晴れた", "虹だ").replace("返すね", "見たい"))
    command("mine", "p", tmp_path / "a.txt", "--pool", tmp_path / "b.txt", "--split", "train")
    assert "見たい" in [each["text"] for each in export()[0]["candidates"]]


CHATS = [["雨だ", "傘は？", "ない"], ["眠い", "寝よう"]]
FROM_CHATS = [["雨だ", "傘は？"], ["*雨だ", "傘は？", "ない"], ["眠い", "寝よう"]]


def persona_chat(number, texts):
    people = ["AI", "BC"]
    said = [
        {"utterance_id": at, "interlocutor_id": people[at % 2], "text": text} for at, text in enumerate(texts)
    ]
    return {"dialogue_id": number, "interlocutors": people, "utterances": said}


def in_columns(chat):
    said = chat["utterances"]
    return chat | {"utterances": {name: [each[name] for each in said] for name in said[0]}}


def daily_dialogue(texts):
    said = [{"turn_num": at + 1, "speaker": "AB"[at % 2], "utterance": text} for at, text in enumerate(texts)]
    return [{"topic_name": "Dailylife", "dialogue_id": 1, "utterances": said}]


BESIDE = {"README.md": "# A corpus", "LICENSE": "Free", "VERSION": "1.0", "interlocutors.json": {"AI": {}}}
CORPORA = {
    "a file for each chat": {f"dialogues/{at}.json": persona_chat(at, each) for at, each in enumerate(CHATS)},
    "as a hub gives it": {"a.json": [in_columns(persona_chat(*each)) for each in enumerate(CHATS)]},
    "numbered in each topic": {f"data/topic{at}.json": daily_dialogue(each) for at, each in enumerate(CHATS)},
}


@pytest.mark.parametrize("shape", CORPORA)
def test_a_published_corpus_is_a_log_and_a_corpus(read, command, tmp_path, shape):
    with zipfile.ZipFile(path := tmp_path / "corpus.zip", "w") as archive:
        for name, content in (BESIDE | CORPORA[shape]).items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content, indent=4))
    assert [each.turns for each in read_corpus(Source.at(path))] == CHATS
    assert "3 added" in command("import", "p", path)
    assert read(daily_dialogue(CHATS[1])[0] | {"dialogue_id": 9})[:3] == FROM_CHATS


def test_a_corpus_of_messages_has_no_instructions(tmp_path):
    said = [("system", "丁寧に"), ("user", "雨だ"), ("tool", "90%"), ("assistant", "傘は？")]
    (tmp_path / "a").write_text(
        json.dumps({"messages": [{"role": who, "content": text} for who, text in said]})
    )
    assert [each.turns for each in read_corpus(Source.at(tmp_path / "a"))] == [["雨だ", "傘は？"]]
