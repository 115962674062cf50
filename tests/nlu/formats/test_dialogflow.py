import json

import pytest
from django.core.management import CommandError

from tests.samples import span


def packed(files):
    return {name: json.dumps(content, indent=2) for name, content in files.items()}


def said(*parts, **more):
    return {"data": [{"text": part} if isinstance(part, str) else part for part in parts], **more}


PHRASES = [
    said("🍣", {"text": "札幌 ", "meta": "@sys.location", "alias": "city"}, "の宿"),
    said({"text": "明日", "meta": "@sys.ignore"}, "の", {"text": "宿", "meta": "@room"}),
]
INTENT = {"name": "宿/予約", "priority": 500000, "responses": []}
ES = {
    "agent.json": {"language": "ja", "supportedLanguages": ["en"]},
    "package.json": {"version": "1.0.0"},
    "entities/room.json": {"name": "room", "isEnum": False},
    "entities/room_entries_ja.json": [{"value": "宿", "synonyms": ["宿", "旅館"]}],
    "intents/Default Fallback Intent.json": INTENT | {"name": "Default Fallback Intent"},
    "intents/宿_予約.json": INTENT,
    "intents/宿_予約_usersays_en.json": [said("a room")],
    "intents/宿_予約_usersays_ja.json": [*PHRASES, PHRASES[0], said("@sys.date:date", isTemplate=True)],
}
CX = {
    "agent.json": {"displayName": "inn", "defaultLanguageCode": "ja"},
    "flows/Start/Start.json": {"name": "0", "displayName": "Start"},
    "intents/宿%2f予約/宿%2f予約.json": {"name": "0f3c", "displayName": "宿/予約"},
    "intents/宿%2f予約/trainingPhrases/ja.json": {
        "trainingPhrases": [
            {"parts": [{"text": "🍣"}, {"text": "札幌 ", "parameterId": "city"}, {"text": "の宿"}]},
            {"parts": [{"text": "明日の"}, {"text": "宿", "parameterId": "room"}]},
        ]
    },
}


@pytest.mark.parametrize("agent", [ES, CX, {"intents/a.json": INTENT | {"userSays": PHRASES}}])
def test_training_phrases_are_utterances(read, agent):
    assert [(each["text"], each["intent"], each["slots"]) for each in read(packed(agent))] == [
        ("🍣札幌 の宿", "宿/予約", [span(1, 3)]),
        ("明日の宿", "宿/予約", [span(3, 4) | {"label": "room"}]),
    ]


def test_what_is_left_out_is_said_and_a_later_export_adds_what_is_new(read):
    read(packed(ES))
    for words in ("can choose: en.", "read once: 1.", "words and were left out: 1.", "room_entries_ja.json"):
        assert words in read.said
    read(packed(ES | {"intents/宿_予約_usersays_ja.json": [said("泊まりたい"), *PHRASES]}))
    assert "1 added, 2 already there" in read.said


def test_without_a_default_language_it_asks(read):
    files = packed({name: content for name, content in ES.items() if name != "agent.json"})
    with pytest.raises(CommandError, match=r"several languages.* --agent-language and one of: en, ja"):
        read(files)
    assert [each["text"] for each in read(files, "--agent-language", "en")] == ["a room"]


def test_a_fault_names_its_file(read):
    with pytest.raises(CommandError, match=r"usersays_ja.json line 2: data\[0\].text: This must be text"):
        read(packed(ES | {"intents/宿_予約_usersays_ja.json": [said({"text": 1})]}))
