"""The synthetic ranking projects of `serve --demo`, and the tutorials' files."""

import csv
import io

from annotation.core import Json
from annotation.files.jsonl import to_line
from annotation.kinds.demo import Demo
from annotation.projects.models import Project
from ranking.demo import chat, systems
from ranking.domain.rules import SYMBOLS

DEMOS: list[Demo[Project]] = [
    Demo("demo-chat", "雑談の応答（デモ）", chat.GUIDELINE, chat.records, is_trained=True),
    Demo("demo-systems", "4つのシステムの比較（デモ）", systems.GUIDELINE, systems.records),
]

_WITH_A_PHONE_NUMBER = {
    "id": "phone",
    "context": [{"speaker": "user", "text": "着いたら 090-0000-0000 に電話して"}],
    "candidates": [{"text": "わかりました。着いたらかけますね"}, {"text": "猫は箱が好きですよね"}],
}


def samples() -> dict[str, str]:
    compared = systems.records()
    lists = [record for record in chat.records() if len(record["candidates"]) == 10]
    pilot = [record for record in lists if len(record["candidates"][0].get("votes", [])) == 3][:12]
    waiting = [record for record in lists if "votes" not in record["candidates"][0]]
    return {
        "replies.csv": _csv(
            ["id", "context", *systems.SYSTEMS],
            [[*_opening(record), *(each["text"] for each in record["candidates"])] for record in compared],
        ),
        "votes.csv": _csv(
            ["id", "context", "system", "reply", "annotator", "grade"],
            [
                [*_opening(record), each["system"], each["text"], vote["annotator"], SYMBOLS[vote["label"]]]
                for record in compared
                for each in record["candidates"]
                for vote in each.get("votes", [])
            ],
        ),
        "pilot.jsonl": "".join(map(to_line, pilot)),
        "contexts.jsonl": "".join(map(to_line, [*waiting, _WITH_A_PHONE_NUMBER])),
        "guideline.md": chat.GUIDELINE,
    }


def _opening(record: Json) -> list[str]:
    return [record["id"], "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in record["context"])]


def _csv(header: list[str], rows: list[list[str]]) -> str:
    """With a byte order mark, without which Excel garbles Japanese."""
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return f"\ufeff{text.getvalue()}"
