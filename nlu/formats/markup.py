"""Spans inside the text, as Rasa writes them: `[上野](destination)まで`."""

import re
from collections.abc import Iterator
from contextlib import suppress

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Losses
from annotation.files.json_text import parse_cell
from annotation.files.jsonl import to_json
from nlu.domain.types import Slot
from nlu.formats.losses import DETAILS, OVERLAPPING

# In a table's cell only what looks like a span is one. Rasa takes any [a][b] for markup, and [ for a word.
_IN_CELLS = re.compile(r"\[([^\[\]]+)\](?:\(([^():]+)(:[^()]+)?\)|(\{[^{}]+\}|\[\{[^\[\]]+\}\]))")
IN_RASA = re.compile(r"\[([^\]]++)\](?:\(([^:)]++)(:[^)]++)?\)|(\{[^}]++\}|\[[^\]\n]*+\]))")
_BRACKET = "[[][]"  # to Rasa, the word [ with no entities: the only way to escape one


def unmarked(marked: str, losses: Losses, grammar: re.Pattern[str] = _IN_CELLS) -> Json:
    """The text and its slots."""
    text, slots, end = "", [], 0
    for found in grammar.finditer(marked):
        text += marked[end : found.start()]
        if label := found[2] or _entity(found[4], found[1], losses):
            slots.append({"start": len(text), "end": len(text) + len(found[1]), "label": label})
        losses[DETAILS] += bool(found[3])
        text, end = text + found[1], found.end()
    return {"text": text + marked[end:], "slots": slots}


def _entity(written: str, words: str, losses: Losses) -> object:
    if not (entities := [parse_cell(each) for each in re.findall(r"\{[^}]+\}", written)]):
        losses[_("Brackets that Rasa drops from the text, as in [a][b]: {count}.")] += written != "[]"
        return None
    if not all(isinstance(each, dict) and each.get("entity") for each in entities):
        raise Problem("“{value}” must be JSON that names an “entity”.", value=written[:60])
    first, *others = entities
    losses[OVERLAPPING] += len(others)
    losses[DETAILS] += "role" in first or "group" in first or first.get("value", words) != words
    return first["entity"]


def synonyms_in(marked: str) -> Iterator[tuple[str, str]]:
    """The words and value of each span that Rasa's markup gives a value."""
    for found in IN_RASA.finditer(marked):
        if found[3]:
            yield found[1], found[3][1:]
        for entity in map(parse_cell, re.findall(r"\{[^}]+\}", found[4] or "")):
            if isinstance(entity, dict) and entity.get("entity") and "value" in entity:
                yield found[1], str(entity["value"])


def marked(text: str, slots: list[Slot], grammar: re.Pattern[str] = _IN_CELLS) -> str | None:
    """None if it would not be read back as the same, as when a span has a closing bracket itself."""
    for bracket in ("[", _BRACKET):
        written, end = "", 0
        for slot in slots:
            label = slot["label"]
            name = to_json({"entity": label}) if re.search(r"[():\s]", label) else f"({label})"
            written += text[end : slot["start"]].replace("[", bracket)
            written, end = f"{written}[{text[slot['start'] : slot['end']]}]{name}", slot["end"]
        written += text[end:].replace("[", bracket)
        with suppress(Problem):
            if unmarked(written, Losses(), grammar) == {"text": text, "slots": slots}:
                return written
    return None
