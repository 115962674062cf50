"""Chat logs as people and programs save them."""

import pytest
from django.core.management import CommandError

from annotation.projects.models import Project


def chat(system, user):
    return (
        f"dialogue,speaker,text\nd,{system},どうぞ\nd,{user},傘がない\nd,{system},貸します\nd,{user},助かる"
    )


SERVED = [["*どうぞ", "傘がない", "貸します"]]
AMONG_PEOPLE = [["どうぞ", "傘がない"], *SERVED, ["どうぞ", "*傘がない", "貸します", "助かる"]]


@pytest.mark.parametrize(
    "names",
    [
        ("operator_12", "customer_3"),
        ("ＡＩ", "久保"),
        ("担当者", "顧客"),
        ("久保", "お客様A"),
        ("Agent Kubo", "Aoi"),
        ("担当者（久保）", "葵"),
        ("Customer Support", "Visitor 7"),
        ("human agent", "human"),
        ("お客様担当", "葵"),
        ("AIアシスタント", "葵"),
    ],
)
def test_names_that_tell_who_is_the_system(read, names):
    assert read(chat(*names)) == SERVED
    assert f"Speakers read as the system: {names[0]}." in read.said


@pytest.mark.parametrize("names", [("A", "B"), ("話者1", "話者2"), ("user1", "user2"), ("Aさん", "Bさん")])
def test_names_that_stand_for_anyone(read, names):
    assert read(chat(*names)) == AMONG_PEOPLE
    assert "between people" in read.said


@pytest.mark.parametrize("names", [("久保", "葵"), ("0", "1"), ("A", "C"), ("S. Kubo", "Aiko")])
def test_other_names_ask(read, names):
    with pytest.raises(CommandError, match=r"line 2: The names do not tell .* --system-speaker .* none"):
        read(chat(*names))
    assert not Project.objects.exists()
    assert read(chat(*names), "--system-speaker", names[0]) == SERVED


def test_all_may_be_people_and_a_choice_beats_a_name(read, command):
    assert read(chat("久保", "葵"), "--system-speaker", "none") == AMONG_PEOPLE
    assert read(chat("久保", "Ai").replace("\nd,", "\ne,"), "--system-speaker", "久保")[3:] == SERVED


def test_a_mistyped_choice_is_refused(read):
    with pytest.raises(CommandError, match="“久保田” is not among the choices"):
        read(chat("久保", "葵"), "--system-speaker", "久保田")


def test_a_third_speaker_asks_and_the_known_one_stays_the_system(read):
    text = chat("bot", "user") + "\nd,久保,またどうぞ"
    with pytest.raises(CommandError, match="all are people: 久保"):
        read(text)
    assert [each[-1] for each in read(text, "--system-speaker", "久保")] == ["貸します", "またどうぞ"]


def table(heading, *cells):
    turns = ["user,雨だ", "bot,傘は？", "user,ない", "bot,貸します", "user,眠い", "bot,寝よう"]
    return "\n".join([f"{heading},speaker,text", *map(",".join, zip(cells, turns, strict=True))])


TWO_CHATS = [["雨だ", "傘は？"], ["雨だ", "*傘は？", "ない", "貸します"], ["眠い", "寝よう"]]


@pytest.mark.parametrize(
    "text",
    [
        *(table(heading, *"111122") for heading in ("ID", "No.", "#", "thread_id", "受付番号", "ルーム")),
        table("ID", "a", "", "", "", "b", ""),
        table("No,ID", "1,a", "2,a", "3,a", "4,a", "5,b", "6,b"),
        table("No,ID", "1,a", "2,a", "3,a", "4,a", "1,b", "2,b"),
        table("id,dialogue", "1,a", "2,a", "3,a", "4,a", "5,b", "6,b"),
        table("bot_id,user_id,ticket", "b,u,a", "b,b,a", "b,u,a", "b,b,a", "b,u,b", "b,b,b"),
        table("turn", *"123412"),
    ],
    ids=lambda text: text.partition(",speaker")[0],
)
def test_the_column_that_tells_dialogues_apart(read, text):
    assert read(text) == TWO_CHATS
    assert len({record["group"] for record in read.records}) == 2


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (table("ID", *"123456"), []),
        (table("user_id", *"ababab"), []),
        (table("ID", *"111122"), ["--column", "ID=extra"]),
    ],
)
def test_a_log_with_no_such_column_says_so(read, text, options):
    assert len(read(text, *options)[-1]) == 6
    assert "No column tells the dialogues apart, so each of these is one chat" in read.said


def test_two_logs_joined_end_to_end_whose_chats_have_one_name(read):
    assert read(table("dialogue,turn", *(f"d1,{turn}" for turn in "123412"))) == TWO_CHATS
    assert len({record["group"] for record in read.records}) == 2


def test_rows_in_any_order_are_put_in_that_of_their_turns(read):
    text = "dialogue,turn,speaker,text\nd,1,user,雨だ\nd,2,user,ない\nd,1,bot,傘は？\nd,2,bot,貸します"
    assert read(text) == TWO_CHATS[:2]


def dbdc(*turns):
    said = [
        {"turn-index": at, "speaker": "US"[at % 2], "utterance": text, "annotations": marks}
        for at, (text, marks) in enumerate(turns)
    ]
    return {"dialogue-id": "d", "turns": said}


@pytest.mark.parametrize(
    "log",
    [
        "dialogue,speaker,text\nd,user,雨だ\nd,bot,\u3000\nd,user,ねえ\nd,bot,傘は？",
        "dialogue,speaker,text\nd,user,雨だ\nd,,\nd,user,ねえ\nd,bot,傘は？",
        {"turns": ["雨だ", "", "ねえ", "傘は？"]},
        {"turns": ["雨だ", None, "ねえ", "傘は？"]},
        *(dbdc(("雨だ", []), (empty, []), ("ねえ", []), ("傘は？", [])) for empty in ("", " ", None)),
    ],
)
def test_an_empty_turn_is_left_out_and_counted(read, log):
    assert read(log) == [["雨だ", "ねえ", "傘は？"]]
    assert "Empty turns, which were left out: 1." in read.said


@pytest.mark.parametrize("who", [{"annotator-id": ""}, {"annotator-id": None}, {}, {"annotator-id": "-"}])
def test_dbdc_votes_with_no_name_of_their_own_all_count(read, who):
    read(dbdc(("雨だ", []), ("傘は？", [who | {"breakdown": grade} for grade in "XTX"])))
    assert [vote["label"] for vote in read.records[0]["candidates"][0]["votes"]] == [*"XTX"]
    assert "no annotator id of their own" in read.said


def test_a_log_that_gives_nothing_says_why(read):
    with pytest.raises(CommandError, match=r"no records. Empty turns, which were left out: 2\."):
        read("speaker,text\nuser,\nbot,")


def test_a_log_saved_again_by_another_program_is_the_same(read):
    read(table("ID", *"111122"))
    again = table("ID", *["1.0"] * 4, "2.0", "2.0").replace("雨だ", " 雨た\u3099")
    assert read(again) == TWO_CHATS and "0 added, 3 already there" in read.said


def said(keys, *turns):
    return [dict(zip(keys.split(), turn, strict=True)) for turn in turns]


PARTS = [{"type": "text", "text": "雨だ"}, {"type": "image_url", "image_url": {"url": "a.png"}}]
CALL = [("assistant", None), ("tool", "降水確率90%")]


@pytest.mark.parametrize(
    "record",
    [
        {"messages": said("role content", ("system", "丁寧に"), ("user", "雨だ"), ("assistant", "傘は？"))},
        {
            "messages": said(
                "role content", ("developer", "丁寧に"), ("user", PARTS), *CALL, ("assistant", "傘は？")
            )
        },
        {"conversations": said("from value", ("system", "丁寧に"), ("human", "雨だ"), ("gpt", "傘は？"))},
        {"contents": said("role parts", ("user", [{"text": "雨だ"}]), ("model", [{"text": "傘は？"}]))},
        {"turns": said("speaker text", ("user", "雨だ"), ("system", "傘は？"))},
    ],
)
def test_chats_as_messages(read, record):
    assert read(record) == [["雨だ", "傘は？"]]
    assert "meta" not in read.records[0]


def test_a_message_that_cannot_be_read_is_named(read):
    with pytest.raises(CommandError, match=r"line 1: messages\[1\]: A turn needs “role” and “content”"):
        read({"messages": [{"role": "user", "content": "雨だ"}, {"role": "assistant", "body": "傘は？"}]})
