"""Chats in JSON, one to a record: a corpus's `turns`, or the `messages` that language models exchange."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import Name, Shape, validate
from annotation.core.text import normalise
from annotation.files.formats import Losses
from annotation.files.sources import Source, first_records

_TURNS = (
    "turns",
    "messages",
    "conversations",
    "conversation",
    "utterances",
    "dialogue",
    "dialog",
    "contents",
)
_IDS = ("id", "dialogue_id", "dialog_id", "conversation_id", "chat_id", "thread_id", "session_id")
_SPEAKER = ("role", "from", "speaker", "sender", "author", "interlocutor_id", "speaker_id")
_TEXT = ("content", "value", "text", "utterance", "message", "parts")


class Turn(NamedTuple):
    speaker: str
    text: str

    @property
    def is_empty(self) -> bool:
        return not self.text.strip()


class Chat(NamedTuple):
    line: int
    name: str | None
    record: Json
    field: str
    """The one of the record that lists the turns."""
    turns: list[Turn]

    @property
    def is_among_people(self) -> bool:
        """RealPersonaChat calls its people AA, AB and so on, and so one of them AI."""
        return "interlocutors" in self.record and all(
            re.fullmatch("[a-z]{2}", normalise(turn.speaker)) for turn in self.turns
        )


class _Named(Shape):
    id: Name | None = None


def holds_chats(file: Source) -> bool:
    first = next(iter(first_records(file)), {})
    return "turns" in first or bool(_turns_field(first))


def chats_in(file: Source, losses: Losses) -> Iterator[Chat]:
    for line, record in file.records():
        with located(file=file.name, line=line):
            if not (field := _turns_field(record)):
                raise Problem("A chat needs a list of “turns” or “messages”.")
            record[field] = _as_list(record[field])
            key = "id" if field == "turns" else next(filter(record.__contains__, _IDS), "id")
            name = validate(_Named, {"id": record.get(key)}).id
            chat = Chat(line, name, record, field, turns_in(record[field], field, losses))
        yield chat


def turns_in(given: list[object], field: str, losses: Losses) -> list[Turn]:
    turns: list[Turn] = []
    try:
        for each in given:
            turns.append(_turn(each, len(turns), losses))
    except Problem as problem:
        raise problem.at(field=f"{field}[{len(turns)}]") from None
    return turns


def _turns_field(record: Json) -> str | None:
    return next((name for name in _TURNS if _as_list(record.get(name)) is not None), None)


def _as_list(turns: object) -> list[object] | None:
    """Hugging Face's `datasets` turns a list of objects into an object of lists."""
    if not isinstance(turns, dict):
        return turns if isinstance(turns, list) else None
    lengths = {len(column) if isinstance(column, list) else -1 for column in turns.values()}
    if len(lengths) != 1 or -1 in lengths or turns.keys().isdisjoint(_TEXT):
        return None
    return [dict(zip(turns, row, strict=True)) for row in zip(*turns.values(), strict=True)]


def _turn(given: object, index: int, losses: Losses) -> Turn:
    """Bare texts are of two people who take turns."""
    if not isinstance(given, dict):
        return Turn("AB"[index % 2], _text(given, losses))
    speaker = next((given[name] for name in _SPEAKER if isinstance(given.get(name), str | int)), None)
    if speaker is None or not given.keys() & {*_TEXT, "tool_calls", "function_call"}:
        raise Problem("A turn needs “role” and “content”, or “speaker” and “text”.")
    return Turn(str(speaker), _text(next((given[name] for name in _TEXT if name in given), None), losses))


def _text(content: object, losses: Losses) -> str:
    """A message may be a list of parts, among them pictures and calls of tools."""
    if isinstance(content, list):
        parts = [part.get("text") if isinstance(part, dict) else part for part in content]
        texts = [part for part in parts if isinstance(part, str)]
        losses[_("Parts of messages that are no text, left out: {count}.")] += len(parts) - len(texts)
        return "\n".join(texts)
    if not isinstance(content, str | None):
        raise Problem("This must be text in double quotes.")
    return content or ""
