"""Reading native records: the fields that every kind shares, around the kind's own."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from annotation.domain import Json
from annotation.domain.files import Source
from annotation.domain.judgments import Judgments
from annotation.domain.problems import Problem, located
from annotation.domain.shapes import Name, Shape, check_storable, one_of, validate
from annotation.domain.splits import DEV, SPLITS, digest
from annotation.domain.text import normalise
from annotation.projects.kinds import TaskKind, all_kinds

FORMATS = ("native",)


class _Envelope(Shape):
    id: Name | None = None
    group: Name | None = None
    split: (
        Annotated[str, one_of({split: split for split in SPLITS} | {"valid": DEV, "validation": DEV})] | None
    ) = None
    meta: Json | None = None


@dataclass
class Record:
    key: str
    group: str
    group_digest: str
    split: str | None
    meta: Json | None
    judgments: Judgments
    moved_to_meta: list[str]
    ignored: list[str]
    file: str
    line: int


def read_records(source: Source, kind: TaskKind) -> Iterator[Record]:
    found = False
    for line, raw in source.objects():
        with located(file=source.name, line=line):
            record = _parse(raw, kind, source.name, line)
        found = True
        yield record
    if not found:
        raise _no_records(source)


def read_inputs(source: Source, kind: TaskKind) -> Iterator[Json]:
    """The id and content of each record, without any label that a model could peek at."""
    for record in read_records(source, kind):
        if not kind.has_context(record.judgments.content):
            raise Problem("There is no context to judge the candidates by.").at(
                file=record.file, line=record.line
            )
        yield {"id": record.key, **record.judgments.content}


def recognise_kind(source: Source) -> TaskKind:
    """The kind of the file's first record."""
    for line, raw in source.objects():
        if kind := _kind_of(raw):
            return kind
        problem = Problem("This is no native record: it needs “context” and “candidates”, or “text”.")
        raise problem.at(file=source.name, line=line)
    raise _no_records(source)


def _parse(raw: Json, kind: TaskKind, file: str, line: int) -> Record:
    if not kind.recognises(raw) and (other := _kind_of(raw)):
        raise Problem(
            "This is a record for a {other} project, not for {kind}.", other=other.name, kind=kind.name
        )
    envelope = validate(_Envelope, raw)
    own_fields = envelope.model_extra or {}
    judgments, unread = kind.parse(own_fields)
    strays = {
        name: own_fields[name] for name in unread if name in own_fields and name not in (envelope.meta or ())
    }
    meta = {**(envelope.meta or {}), **strays} if strays else envelope.meta
    with located(field="meta"):
        check_storable(meta)
    group = (
        f"group:{envelope.group}"
        if envelope.group
        else f"text:{normalise(kind.default_group(judgments.content))}"
    )
    return Record(
        key=envelope.id or digest(json.dumps(kind.identity(judgments.content))),
        group=envelope.group or "",
        group_digest=digest(group),
        split=envelope.split,
        meta=meta,
        judgments=judgments,
        moved_to_meta=list(strays),
        ignored=[name for name in unread if name not in strays],
        file=file,
        line=line,
    )


def _kind_of(raw: Json) -> TaskKind | None:
    return next((kind for kind in all_kinds().values() if kind.recognises(raw)), None)


def _no_records(source: Source) -> Problem:
    return Problem("The file holds no records.").at(file=source.name)
