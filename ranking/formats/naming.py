"""Where a reader finds the name of the system that wrote a reply."""

import json
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.core.problems import storable
from annotation.core.splits import digest
from annotation.files.formats import ReadOptions
from annotation.files.headers import EXTRA, ColumnRole, Header, fold
from annotation.files.made_ids import own_name
from annotation.files.questions import Question
from annotation.files.sources import Source
from ranking.domain.systems import plain_turns

FIELD, FILE, FOLDER, NONE = "field", "file", "folder", "none"
SYSTEM_FROM = Question(
    "system_from",
    _("Where the system's name is"),
    {
        FIELD: _("In a column or field, if there is one"),
        FILE: _("In the name of the file or sheet"),
        FOLDER: _("In the name of the folder"),
        NONE: _("Nowhere: these are no systems to compare"),
    },
)
NAMED = _("Systems whose replies will be compared: {names}.")

_LONGEST_NAME = 80
_SYSTEM = "(system|システム)(name|id|名)?"
_MODEL = "(model|モデル)(name|id|名)?|generator|llm"

Namer = Callable[[str | None], Json]
"""From what the file's own field says, a candidate's `system` field if it is to have one."""


def namer(file: Source, options: ReadOptions, otherwise: str = FIELD) -> Namer:
    where = options.ask(SYSTEM_FROM, otherwise=otherwise)
    path = PurePosixPath(storable(file.name).replace("\\", "/").removesuffix(".gz"))
    fixed = {FILE: file.sheet or path.stem, FOLDER: folder_of(file)}.get(where)
    noted: set[str] = set()

    def name(own: str | None) -> Json:
        system = ((own or "") if where == FIELD else fixed or "").strip()
        if system and system not in noted:
            noted.add(system)
            options.notes.add(NAMED, system)
        return {"system": system} if system else {}

    return name


def folder_of(file: Source) -> str:
    return PurePosixPath(storable(file.name).replace("\\", "/")).parent.name


def is_name(value: object) -> bool:
    """Under the same heading, many files have the system's prompt or its reply."""
    if not isinstance(value, str) or not 0 < len(value.strip()) <= _LONGEST_NAME:
        return False
    is_sentence = re.search(
        r"[。、！？!?\n]|\.$|(です|ます|ください)$|^you are ", value.strip(), re.IGNORECASE
    )
    return not is_sentence and len(value.split()) <= 5


def column_role(headings: str, fewest_models: int) -> ColumnRole:
    """A column headed `system`; else one headed `model` that names at least so many."""

    def find(header: Header) -> int | None:
        if len(header.headed("candidate")) > 1:
            return None
        rows = [row.cells for row in header.sample if row.cells != header.headings]
        for pattern, fewest in ((_SYSTEM, 1), (_MODEL, fewest_models)):
            for index, heading in enumerate(header.headings):
                if header.roles[index] == EXTRA and re.fullmatch(pattern, fold(heading)):
                    names = {row[index].strip() for row in rows if index < len(row)} - {""}
                    if len(names) >= fewest and all(map(is_name, names)):
                        return index
        return None

    return ColumnRole(_("Candidate's system"), headings, by_rows=find)


def shared_id(context: list[Any], name: str = "", group: str | None = None) -> str:
    """An id under which the replies of all systems meet, whichever file brings them and when."""
    is_readable = all(
        isinstance(turn, dict) and "speaker" in turn and isinstance(turn.get("text"), str) for turn in context
    )
    hashed = digest(
        json.dumps([group, plain_turns(context) if is_readable else None])
    )  # else it is refused later
    return own_name(name or hashed[8:], hashed)
