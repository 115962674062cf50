"""Chosen and rejected replies, in the conversational shape that TRL's trainers read."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import TypedDict

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Losses, Writer
from annotation.files.jsonl import to_json
from annotation.files.spools import encoded
from ranking.domain.records import SYSTEM, USER

_ROLES = {USER: "user", SYSTEM: "assistant"}  # to a chat model, "system" is its instructions
_ROUNDING = 1e-9


class Message(TypedDict):
    role: str
    content: str


class Preference(TypedDict):
    prompt: list[Message]
    chosen: list[Message]
    rejected: list[Message]
    margin: float
    id: str
    split: str


def preferences(records: Iterable[Json], losses: Losses) -> Iterator[Preference]:
    """For every two candidates of a context whose scores differ."""
    for record in records:
        prompt = [_message(turn["speaker"], turn["text"]) for turn in record["context"]]
        scored = sorted(
            (each for each in record["candidates"] if "score" in each), key=lambda each: -each["score"]
        )
        if not scored or scored[0]["score"] - scored[-1]["score"] <= _ROUNDING:
            losses[_("Contexts left out because no two of their candidates differ in score: {count}.")] += 1
        for chosen, rejected in combinations(scored, 2):
            if (margin := float(chosen["score"] - rejected["score"])) > _ROUNDING:
                yield {
                    "prompt": prompt,
                    "chosen": [_message(SYSTEM, chosen["text"])],
                    "rejected": [_message(SYSTEM, rejected["text"])],
                    "margin": margin,
                    "id": record["id"],
                    "split": record["split"],
                }


def _message(speaker: str, text: str) -> Message:
    return {"role": _ROLES[speaker], "content": text}


def _write(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    return encoded(f"{to_json(each)}\n" for each in preferences(records, losses))


WRITER = Writer(_("Preference pairs (TRL)"), "jsonl", _write, whole_groups=True)
