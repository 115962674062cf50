"""The context and the two replies of a preference pair, however its row spreads them over its fields."""

import re
from itertools import takewhile
from os.path import commonprefix
from typing import NamedTuple

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Losses
from annotation.files.json_chats import Turn, turns_in
from ranking.domain.records import SYSTEM, USER
from ranking.formats.replies import NOTICES
from ranking.formats.speakers import NOTICE, folded, side_of

PROMPTS = ("prompt", "question", "instruction", "query", "conversations", "context", "input")
FIELDS = (*PROMPTS, "chosen", "rejected", "messages")
"""`messages` repeats the chosen chat, or else is the prompt."""

_SPOKEN = re.compile(r"(?:^\s*|\n\n)(Human|Assistant):")  # as in Anthropic's HH-RLHF
_BOUNDARIES = [re.compile(rf"(?s).*{sign}") for sign in (r"\S\s*\n", r"([。！？]|[.!?]\s)", r"\S\s")]


class Pair(NamedTuple):
    context: list[Turn]
    chosen: str
    rejected: str


def pair_in(row: Json, losses: Losses) -> Pair | None:
    """None, and counted, where it is no two replies to one turn of the user's."""
    prompt = _prompt(row, losses)
    given = [_required(row, name) for name in ("chosen", "rejected")]
    if not prompt and all(isinstance(each, str) and not _SPOKEN.match(each) for each in given):
        prompt, given = _cut(given, losses)
    chosen, rejected = (
        _turns(each, name, SYSTEM, losses) for each, name in zip(given, ("chosen", "rejected"), strict=True)
    )
    alike = takewhile(lambda both: both[0] == both[1], zip(chosen[:-1], rejected[:-1], strict=False))
    shared = [turn for turn, _same in alike]
    has_own_prompt = any(turn.speaker == USER for turn in shared) and (
        len(prompt) <= 1 or shared[: len(prompt)] == prompt
    )
    context = [turn for turn in (shared if has_own_prompt else prompt + shared) if not turn.is_empty]
    ends = [turns[len(shared) :] for turns in (chosen, rejected)]
    one, other = ("\n".join(turn.text for turn in end if not turn.is_empty) for end in ends)
    if (
        not context
        or context[-1].speaker != USER
        or any(turn.speaker == USER for end in ends for turn in end)
    ):
        losses[_("Pairs left out because they are not two replies to one turn of the user's: {count}.")] += 1
    elif not one or not other or one.strip() == other.strip():
        losses[_("Pairs left out because a reply is empty, or both are the same: {count}.")] += 1
    else:
        return Pair(context, one, other)
    return None


def _required(row: Json, name: str) -> object:
    if name not in row:
        raise Problem("This field is required.").at(field=name)
    return "" if row[name] is None else row[name]


def _prompt(row: Json, losses: Losses) -> list[Turn]:
    name = next(filter(row.get, PROMPTS), "")
    if not name and row.get("messages") and row["messages"] != row.get("chosen"):
        name = "messages"
    if name == "instruction" and row.get("input"):  # Alpaca's
        return [Turn(USER, f"{row[name]}\n\n{row['input']}")]
    return _turns(row[name], name, USER, losses) if name else []


def _cut(texts: list[object], losses: Losses) -> tuple[list[Turn], list[object]]:
    """An implicit prompt is what both begin with, as far as its last whole line, sentence or word."""
    shared = commonprefix([str(text) for text in texts])  # noqa: RUF071 (these are no paths)
    if not shared.strip():
        raise Problem("A pair needs a “prompt”, or “chosen” and “rejected” that both begin with it.")
    prompt = next((found[0] for each in _BOUNDARIES if (found := each.match(shared))), shared)
    losses[_("Pairs whose prompt was taken to be what both texts begin with: {count}.")] += 1
    return [Turn(USER, prompt.strip())], [str(text)[len(prompt) :] for text in texts]


def _turns(given: object, field: str, speaker: str, losses: Losses) -> list[Turn]:
    """`speaker` says a bare text."""
    if type(given) in (int, float):  # as a spreadsheet leaves an answer such as 42
        given = str(given)
    if isinstance(given, str):
        if not _SPOKEN.match(given):
            return [Turn(speaker, given.strip())]
        parts = _SPOKEN.split(given)[1:]
        turns = [Turn(name, text.strip()) for name, text in zip(parts[::2], parts[1::2], strict=True)]
    else:
        turns = turns_in(given if isinstance(given, list) else [given], field, losses)
    sided = [Turn(_side(turn.speaker, field), turn.text) for turn in turns]
    losses[NOTICES] += sum(turn.speaker == NOTICE for turn in sided)
    return [turn for turn in sided if turn.speaker != NOTICE]


def _side(role: str, field: str) -> str:
    if side := NOTICE if folded(role) == "system" else side_of(folded(role)):
        return side
    problem = Problem(
        "“{value}” is not one of {choices}.", value=role[:40], choices="user, assistant, system"
    )
    raise problem.at(field=field)
