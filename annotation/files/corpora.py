"""Unlabelled text of any size: one sentence a line, chats in JSON, or LINE's talks."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from annotation.core.problems import Problem, located
from annotation.core.text import MAX_TEXT, check_characters
from annotation.files.formats import Losses, ReadOptions
from annotation.files.json_chats import chats_in, holds_chats
from annotation.files.line_talks import days_in, is_talk
from annotation.files.sources import Source, first_records

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_ABOUT_THE_DATA = re.compile(
    r"(readme|licen[sc]e|version|changelog|citation)(\.\w+)?|.*\.(md|png|jpe?g|gif|svg|pdf|py)", re.IGNORECASE
)
_NOT_SAID = ("developer", "tool", "function")


class Dialogue(NamedTuple):
    id: str | None
    turns: list[str]


def read_corpus(source: Source) -> Iterator[Dialogue]:
    """A sentence is a dialogue of one turn. A file's beginning tells which it holds."""
    for file in _files(source):
        line = 0
        for line, name, texts in _dialogues(file):
            with located(file=file.name, line=line):
                turns = [piece for text in texts for piece in _pieces(check_characters(text))]
            yield Dialogue(name, turns)
        if not line:
            raise Problem("The file holds no text.").at(file=file.name)


def _files(source: Source) -> list[Source]:
    """A published corpus has its licence, and a list of its speakers, beside the chats."""
    files = source.files()
    named = [file for file in files if not _ABOUT_THE_DATA.fullmatch(PurePosixPath(file.name).name)]
    if not any(map(holds_chats, named)):
        return files
    return [file for file in named if file.suffix != ".json" or holds_chats(file) or not first_records(file)]


def _dialogues(file: Source) -> Iterator[tuple[int, str | None, list[str]]]:
    if is_talk(file):
        for day in (day for day in days_in(file, ReadOptions()) if day.turns):
            yield day.lines[0], day.name, [turn.text for turn in day.turns]
    elif _JSON.match(file.head):
        for chat in chats_in(file, Losses()):
            # Beside an assistant, `system` gives its instructions.
            has_prompt = any(turn.speaker in ("assistant", "gpt", "model") for turn in chat.turns)
            silent = (*_NOT_SAID, "system") if has_prompt else _NOT_SAID
            yield chat.line, chat.name, [turn.text for turn in chat.turns if turn.speaker not in silent]
    else:
        yield from ((number, None, [line]) for number, line in file.lines())


def _pieces(text: str) -> Iterator[str]:
    """A corpus may have a whole article on a line, which is more than the tokeniser takes at once."""
    return filter(str.strip, (text[start : start + MAX_TEXT] for start in range(0, len(text), MAX_TEXT)))
