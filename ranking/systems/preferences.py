"""Chosen and rejected replies, in the conversational shape that TRL's trainers read."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Losses, Writer
from annotation.files.jsonl import to_json
from annotation.files.spools import encoded
from ranking.domain.records import SYSTEM, USER

_ROLES = {USER: "user", SYSTEM: "assistant"}  # to a chat model, "system" is its instructions
_ROUNDING = 1e-9


def _lines(record: Json, losses: Losses) -> Iterator[str]:
    """One for every two candidates whose scores differ. A text is in many, so it becomes JSON only once."""
    scored = sorted(
        (each for each in record["candidates"] if "score" in each), key=lambda each: -each["score"]
    )
    if not scored or scored[0]["score"] - scored[-1]["score"] <= _ROUNDING:
        losses[_("Contexts left out because no two of their candidates differ in score: {count}.")] += 1
        return
    prompt = to_json([_message(turn["speaker"], turn["text"]) for turn in record["context"]])
    replies = [(each["score"], to_json([_message(SYSTEM, each["text"])])) for each in scored]
    where = f'"id": {to_json(record["id"])}, "split": {to_json(record["split"])}'
    for (higher, chosen), (lower, rejected) in combinations(replies, 2):
        if (margin := float(higher - lower)) > _ROUNDING:
            pair = f'"chosen": {chosen}, "rejected": {rejected}, "margin": {margin}'
            yield f'{{"prompt": {prompt}, {pair}, {where}}}\n'


def _message(speaker: str, text: str) -> dict[str, str]:
    return {"role": _ROLES[speaker], "content": text}


def _write(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    return encoded(line for record in records for line in _lines(record, losses))


WRITER = Writer(_("Preference pairs (TRL)"), "jsonl", _write, whole_groups=True)
