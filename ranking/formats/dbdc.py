"""Logs of the Dialogue Breakdown Detection Challenge: a dialogue a file, with votes on each system turn."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Annotated

from pydantic import BeforeValidator, Field
from pydantic_core import to_json

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.core.problems import located
from annotation.core.shapes import Name, Shape, Whole, one_of, validate
from annotation.core.splits import SPLIT_NAMES
from annotation.files.formats import NO, SURE, Losses, Raw, ReadOptions, id_prefixes
from annotation.files.made_ids import ChatIds
from annotation.files.sources import Source, first_keys
from annotation.files.spools import grouped, zipped_whole
from ranking.domain.records import SYSTEM, USER, Grade
from ranking.formats import naming
from ranking.formats.replies import EMPTY, NO_ANSWER, NO_REPLY

QUESTIONS = [naming.SYSTEM_FROM]

_UNSAFE = re.compile(r"[^0-9A-Za-z_-]")
_BLANK_AS_NONE = BeforeValidator(
    lambda value: None if isinstance(value, str) and not value.strip() else value
)


class _Annotation(Shape):
    annotator: Annotated[Name | None, _BLANK_AS_NONE] = Field(None, alias="annotator-id")
    breakdown: Annotated[Grade | None, _BLANK_AS_NONE]
    comment: str | None = None
    reason: str | None = None  # in our exports


class _Turn(Shape):
    number: Whole = Field(alias="turn-index")
    speaker: Annotated[str, one_of({"s": SYSTEM, "u": USER})]
    utterance: Annotated[str | None, _BLANK_AS_NONE]
    annotations: list[_Annotation] | None = None
    record: Json | None = None  # in our exports: the fields of the item that DBDC has no place for


class _Dialogue(Shape):
    id: Annotated[Name | None, _BLANK_AS_NONE] = Field(None, alias="dialogue-id")
    turns: list[_Turn]


def fit(file: Source, options: ReadOptions) -> int:
    is_json = file.head.lstrip().startswith(("{", "["))
    has_keys = re.search(r'"(dialogue-id|annotator-id|turn-index)"\s*:', file.head)
    is_native = first_keys(file) & {"candidates", "text"}
    return SURE if is_json and has_keys and not is_native else NO


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    folders: dict[str, set[str]] = defaultdict(set)
    for file in files:
        if file.container and (folder := naming.folder_of(file)).lower() not in (*SPLIT_NAMES, "eval"):
            folders[file.container].add(folder)
    for file, prefix in zip(files, id_prefixes(files, None), strict=True):
        has_systems = len(folders[file.container]) > 1
        name_system = naming.namer(file, options, naming.FOLDER if has_systems else naming.FIELD)
        for number, (_line, raw) in enumerate(file.values(), start=1):
            with located(file=file.name):
                dialogue = validate(_Dialogue, raw)
            ids = ChatIds(dialogue.id or f"{prefix}:{number}")
            for index, record in _records(dialogue.turns, ids, options.losses):
                [candidate] = record["candidates"]
                candidate |= name_system(candidate.pop("system", None))
                yield Raw(record, file.name, field=f"turns[{index}]")


def _records(turns: list[_Turn], ids: ChatIds, losses: Losses) -> Iterator[tuple[int, Json]]:
    context: list[Json] = []
    is_ours = any(turn.record for turn in turns)
    for index, turn in enumerate(turns):
        if not turn.utterance:
            losses[EMPTY] += 1
            losses[NO_REPLY] += bool(turn.annotations)
            continue
        before = context
        context = [*before, {"speaker": turn.speaker, "text": turn.utterance}]
        if turn.speaker != SYSTEM or (is_ours and not turn.record):
            continue
        if before and before[-1]["speaker"] == SYSTEM:
            losses[NO_ANSWER] += 1
            losses[NO_REPLY] += bool(turn.annotations)
            continue
        envelope: Json = dict(turn.record or ids.envelope(turn.number))
        details = envelope.pop("candidate", None)
        candidate: Json = {"text": turn.utterance, "votes": list(_votes(turn.annotations or [], losses))}
        candidate |= details if isinstance(details, dict) else {"used": True}
        yield index, envelope | {"context": before, "candidates": [candidate]}


def _votes(annotations: list[_Annotation], losses: Losses) -> Iterator[Json]:
    """Every annotation is one person's, also where the ids were blanked or all replaced by one."""
    seen: Counter[str] = Counter()
    for each in annotations:
        losses[_("Comments, which were left out: {count}.")] += bool(each.comment)
        name = each.annotator or "anonymous"
        seen[name] += 1
        if not each.breakdown:
            losses[_("Annotations with no grade, which were left out: {count}.")] += 1
            continue
        if not each.annotator or seen[name] > 1:
            name = f"{name[:190]}-{seen[name]}"
            losses[
                _("Votes with no annotator id of their own, named by their place in the turn: {count}.")
            ] += 1
        yield {"annotator": name, "label": each.breakdown} | ({"reason": each.reason} if each.reason else {})


def write(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    """Items of one group that carry on from each other make one dialogue."""

    def files() -> Iterator[tuple[str, bytes]]:
        numbers = count(1)
        for group, own in grouped((record.get("group") or record["id"], record) for record in records):
            dialogues = _chained(single for record in own for single in _singles(record, losses))
            for index, turns in enumerate(dialogues, start=1):
                name = group if len(dialogues) == 1 else f"{group[:190]}-{index}"
                log = {"dialogue-id": name, "group-id": "", "speaker-id": "", "turns": turns}
                # An id may hold anything, so a number keeps the file's name safe and unique.
                stem = f"{next(numbers):06}-" + _UNSAFE.sub("_", name[:60])
                yield f"{stem}.log.json", to_json(log) + b"\n"  # several times quicker than `json`

    return zipped_whole(files())


def _singles(record: Json, losses: Losses) -> Iterator[tuple[list[Json], Json]]:
    """The turns before each candidate, and its own."""
    has_many = len(record["candidates"]) > 1
    context = [
        {"speaker": turn["speaker"][0].upper(), "utterance": turn["text"]} for turn in record["context"]
    ]
    names = ("id", "group", "split", "overlap", "finished_under", "meta")
    envelope = {name: record[name] for name in names if name in record}
    for candidate in record["candidates"]:
        losses[_("Candidates written as separate items, as DBDC has one to a turn: {count}.")] += has_many
        own = envelope | {
            "id": f"{record['id']}/{candidate['id']}" if has_many else record["id"],
            "candidate": {name: value for name, value in candidate.items() if name not in ("text", "votes")},
        }
        annotations = [
            {"annotator-id": vote["annotator"], "breakdown": vote["label"], "comment": ""}
            | ({"reason": vote["reason"]} if "reason" in vote else {})
            for vote in candidate.get("votes", ())
        ]
        yield (
            context,
            {"speaker": "S", "utterance": candidate["text"], "annotations": annotations, "record": own},
        )


def _chained(singles: Iterable[tuple[list[Json], Json]]) -> list[list[Json]]:
    dialogues: list[list[Json]] = []
    for context, reply in singles:
        last = dialogues[-1] if dialogues else []
        goes_on = 0 < len(last) <= len(context) and all(
            turn.items() <= said.items() for turn, said in zip(context, last, strict=False)
        )
        if not goes_on:
            dialogues.append(last := [])
        for turn in [*context[len(last) :], reply]:
            last.append({"turn-index": len(last), "time": "", "annotations": [], **turn})
    return dialogues
