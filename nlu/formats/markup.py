"""Spans inside the text, as Rasa writes them: `[上野](destination)まで`."""

import re

from annotation.domain import Json
from annotation.domain.formats import Losses
from annotation.domain.json_text import parse_cell
from annotation.domain.jsonl import to_json
from annotation.domain.problems import Problem
from annotation.domain.problems import gettext_noop as _
from nlu.formats.losses import OVERLAPPING

_MARKED = re.compile(r"\[([^\[\]]+)\](?:\(([^():]+)(:[^()]+)?\)|(\{[^{}]+\}|\[\{[^\[\]]+\}\]))")
_DETAILS = _("Spans that lose their role, group or synonym: {count}.")


def unmarked(marked: str, losses: Losses) -> Json:
    """The text and its slots."""
    text, slots, end = "", [], 0
    for found in _MARKED.finditer(marked):
        text += marked[end : found.start()]
        label = found[2] or _entity(found[4], found[1], losses)
        losses[_DETAILS] += bool(found[3])
        slots.append({"start": len(text), "end": len(text) + len(found[1]), "label": label})
        text, end = text + found[1], found.end()
    return {"text": text + marked[end:], "slots": slots}


def _entity(written: str, words: str, losses: Losses) -> object:
    parsed = parse_cell(written)
    first, *others = parsed if isinstance(parsed, list) else [parsed]
    if not isinstance(first, dict) or "entity" not in first:
        raise Problem("“{value}” must be JSON that names an “entity”.", value=written[:60])
    losses[OVERLAPPING] += len(others)
    losses[_DETAILS] += "role" in first or "group" in first or first.get("value", words) != words
    return first["entity"]


def marked(text: str, slots: list[Json]) -> str | None:
    """None if it would not be read back as the same, as when the text has such brackets itself."""
    written = text
    for slot in reversed(slots):
        start, end, label = slot["start"], slot["end"], slot["label"]
        name = to_json({"entity": label}) if re.search(r"[():\s]", label) else f"({label})"
        written = f"{written[:start]}[{written[start:end]}]{name}{written[end:]}"
    try:
        return written if unmarked(written, Losses()) == {"text": text, "slots": slots} else None
    except Problem:
        return None
