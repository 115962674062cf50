"""Reading native records: the fields that every kind shares, around the kind's own."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Self, TypedDict

from pydantic import Field
from pydantic_core import from_json, to_json

from annotation.core import Json
from annotation.core.problems import Problem, located, storable
from annotation.core.shapes import Name, Shape, Whole, check_storable, one_of, validate
from annotation.core.splits import SPLIT_NAMES, digest, group_of_text, named_group
from annotation.datasets.formats import NATIVE, Plan, Reading
from annotation.files.formats import KnownItems, Losses, Notes, ReadOptions
from annotation.files.made_ids import MadeId
from annotation.files.sources import Source
from annotation.files.stamps import STAMP, Stamp
from annotation.kinds.judgments import Judgments
from annotation.kinds.protocol import TaskKind
from annotation.kinds.records import Answer, Final
from annotation.projects.kinds import all_kinds
from annotation.projects.models import MAX_OVERLAP

_Overlap = Annotated[Whole, Field(ge=1, le=MAX_OVERLAP)]


class _Terms(Shape):
    overlap: _Overlap
    adaptive: bool = False


class Envelope(Shape):
    id: Name | None = None
    group: Name | None = None
    split: Annotated[str, one_of(SPLIT_NAMES)] | None = None
    meta: Json | None = None
    overlap: _Overlap | None = None
    finished_under: _Terms | None = None
    copy_of: Name | None = None


class UpdateHints(TypedDict):
    """What an import that updates must know of a record, beside what parsing makes of it."""

    unnamed: list[int]
    """The places of its parts that have no id of their own."""
    stated: Final | None
    """The label beside its votes, which is not a final one."""
    has_meta: bool
    """Whether it gives the whole metadata. Further fields or columns only add to it."""
    stamp: Stamp | None


@dataclass
class Record:
    key: str
    group: str
    group_digest: str
    split: str | None
    split_in_file: str | None
    meta: Json | None
    overlap: int | None
    finished_under: Json | None
    judgments: Judgments
    moved_to_meta: list[str]
    ignored: list[str]
    file: str
    line: int
    has_made_id: bool = False
    chat: int = 0
    """As in `MadeId`."""
    is_native: bool = True
    names_parts: bool = True
    update: UpdateHints | None = None
    copy_of: str | None = None
    """In an export: the earlier record whose votes give this one its label."""
    size: int = 0
    """In bytes, once it is read back from a line."""

    def to_line(self) -> bytes:
        """What saving needs of it. This JSON library is several times quicker than Python's own."""
        said = self.judgments
        plain = {"judgments": [said.content, said.answers, said.final], "file": storable(self.file)}
        return to_json(vars(self) | plain | {"moved_to_meta": [], "ignored": []}) + b"\n"

    @classmethod
    def from_line(cls, line: bytes) -> Self:
        stored = from_json(line)
        stored["judgments"] = Judgments(*stored["judgments"])
        stored["size"] = len(line)
        return cls(**stored)

    @property
    def labels(self) -> list[Answer | Final]:
        """Its answers and its final label."""
        return [*self.judgments.answers.values(), *filter(None, [self.judgments.final])]


def read_records(readings: Iterable[Reading], kind: TaskKind, options: ReadOptions) -> Iterator[Record]:
    for reading in readings:
        found = False
        for raw, file, line, field in reading.format.read(reading.files, options):
            try:
                if options.known is None:
                    record = _parse(raw, kind, file, line)
                else:
                    record = _parse_update(raw, kind, file, line, options.known, reading.name == "native")
            except Problem as problem:
                raise problem.at(file=file, line=line, field=field) from None
            record.split = options.split or record.split
            record.is_native = reading.name == "native"
            found = True
            yield record
        if not found:
            raise _no_records(reading.files[0], options.losses)


def read_inputs(source: Source, kind: TaskKind) -> Iterator[Json]:
    """The id and content of each native record, without any label that a model could peek at."""
    for record in read_records([Reading(NATIVE, [source])], kind, ReadOptions()):
        if not kind.has_context(record.judgments.content):
            problem = Problem("There is no context to judge the candidates by.")
            raise problem.at(file=record.file, line=record.line)
        yield {"id": record.key, **record.judgments.content}


def recognise_kind(plan: Plan) -> TaskKind:
    """The kind of the first record. A log's first rows may make none, if no one has replied in them."""
    reading = plan.readings[0]
    for most_rows in (100, plan.options.most_rows):
        options = replace(plan.options, most_rows=most_rows, losses=Losses(), notes=Notes())
        for raw, file, line, _ in reading.format.read(reading.files, options):
            if kind := _kind_of(raw):
                return kind
            problem = Problem("This is no native record: it needs “context” and “candidates”, or “text”.")
            raise problem.at(file=file, line=line)
    raise _no_records(reading.files[0], options.losses)


def _parse_update(
    raw: Json, kind: TaskKind, file: str, line: int, known: KnownItems, is_native: bool
) -> Record:
    stamp = raw.pop(STAMP) if isinstance(raw.get(STAMP), Stamp) else None
    key = None if isinstance(raw.get("id"), MadeId) else validate(Envelope, raw).id
    if key and key in known:
        raw = kind.editing.completed(raw, partial(known.content, key))
    record, stated = _parse(raw, kind, file, line), None
    if record.judgments.answers and not stamp:
        with suppress(Problem):
            stated = kind.parse(kind.editing.as_final(raw))[0].final
    has_meta = "meta" in stamp.edited if stamp else is_native and raw.get("meta") is not None
    record.update = UpdateHints(
        unnamed=kind.editing.unnamed(raw), stated=stated, has_meta=has_meta, stamp=stamp
    )
    return record


def _parse(raw: Json, kind: TaskKind, file: str, line: int) -> Record:
    if not kind.recognises(raw) and (other := _kind_of(raw)):
        raise Problem(
            "This is a record for a {other} project, not for {kind}.", other=other.name, kind=kind.name
        )
    envelope = validate(Envelope, raw)
    own_fields = envelope.model_extra or {}
    judgments, unread = kind.parse(own_fields)
    strays = {
        name: own_fields[name] for name in unread if name in own_fields and name not in (envelope.meta or ())
    }
    meta = {**(envelope.meta or {}), **strays} if strays else envelope.meta
    if meta:
        with located(field="meta"):
            check_storable(meta)
    group = (
        named_group(envelope.group)
        if envelope.group
        else group_of_text(kind.default_group(judgments.content))
    )
    return Record(
        key=envelope.id or digest(json.dumps(kind.identity(judgments.content))),
        group=envelope.group or "",
        group_digest=group,
        split=envelope.split,
        split_in_file=envelope.split,
        meta=meta,
        overlap=envelope.overlap,
        finished_under=terms.model_dump(include={"overlap", "adaptive"})
        if (terms := envelope.finished_under)
        else None,
        judgments=judgments,
        copy_of=envelope.copy_of,
        moved_to_meta=list(strays),
        ignored=[name for name in unread if name not in strays],
        file=file,
        line=line,
        has_made_id=isinstance(raw.get("id"), MadeId),
        chat=getattr(raw.get("id"), "chat", 0),
        names_parts=not kind.parts or kind.parts.has_own_ids(raw),
    )


def _kind_of(raw: Json) -> TaskKind | None:
    return next((kind for kind in all_kinds().values() if kind.recognises(raw)), None)


def _no_records(source: Source, losses: Losses) -> Problem:
    problem = Problem("The file holds no records.").at(file=source.name)
    for sentence, count in (+losses).most_common(1):  # the likeliest reason
        problem.advice = Problem(sentence, count=count)
    return problem
