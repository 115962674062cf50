"""doccano's JSON Lines, of sequence labelling, classification, and intent detection with slot filling."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from pydantic import Field

from annotation.domain import Json
from annotation.domain.files import Source, first_records
from annotation.domain.formats import NO, SURE, Losses, Options, Raw
from annotation.domain.jsonl import to_line
from annotation.domain.problems import Problem, located
from annotation.domain.problems import gettext_noop as _
from annotation.domain.shapes import Name, Shape, Whole, validate
from annotation.domain.spools import encoded
from nlu.domain.spans import Span
from nlu.formats.losses import RELATIONS, count_answers, first_intent, without_overlaps

_LISTS = ("label", "labels", "entities", "cats")


class _Span(Shape):
    start: Whole = Field(alias="start_offset")
    end: Whole = Field(alias="end_offset")
    label: Name


def fit(file: Source, options: Options) -> int:
    rows = first_records(file)
    is_native = any(row.keys() & {"intent", "slots", "annotations", "candidates"} for row in rows)
    has_lists = any(isinstance(row.get(name), list) for row in rows for name in _LISTS)
    return SURE if has_lists and not is_native else NO


def read(files: Sequence[Source], options: Options) -> Iterator[Raw]:
    for file in files:
        rows = islice(file.records(), options.most_rows)
        has_spans = any(not isinstance(each, str) for line, row in rows for each in _marks(row))
        for line, row in file.records():
            with located(file=file.name, line=line):
                record = _record(row, has_spans, options.losses)
            yield Raw(record, file.name, line)


def _marks(row: Json) -> list[object]:
    """A text is a category, and anything else a span."""
    given = [row[name] for name in _LISTS if row.get(name)]
    return [mark for each in given for mark in (each if isinstance(each, list) else [each])]


def _record(row: Json, has_spans: bool, losses: Losses) -> Json:
    marks = _marks(row)
    record = {name: value for name, value in row.items() if name not in _LISTS}
    if "text" not in record and "data" in record:
        record["text"] = record.pop("data")
    for name, sentence in (
        ("relations", RELATIONS),
        ("Comments", _("Comments, which were left out: {count}.")),
    ):
        if isinstance(record.get(name), list):
            losses[sentence] += len(record.pop(name))
    record |= first_intent([mark for mark in marks if isinstance(mark, str)], losses)
    if spans := [_span(mark) for mark in marks if not isinstance(mark, str)]:
        record["slots"] = without_overlaps(spans, losses)
    elif "entities" in row and row.get("cats") != []:  # no intent either shows that no one has seen it
        record["slots"] = []
    elif has_spans and [] in (row.get("label"), row.get("labels")):
        record["slots"] = []
        losses[_("Texts taken to have no slots, though doccano writes unseen ones the same: {count}.")] += 1
    return record


def _span(mark: object) -> Span:
    if isinstance(mark, list) and len(mark) == 3:
        mark = dict(zip(("start_offset", "end_offset", "label"), mark, strict=True))
    if not isinstance(mark, dict):
        raise Problem("A span must be [start, end, label].")
    span = validate(_Span, mark)
    return Span(span.start, span.end, span.label)


def write(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    def line(record: Json) -> str:
        count_answers(record, losses)
        row: Json = {
            name: record[name]
            for name in ("id", "text", "group", "split", "overlap", "meta")
            if name in record
        }
        if "slots" in record:
            row["entities"] = [[slot["start"], slot["end"], slot["label"]] for slot in record["slots"]]
        if "intent" in record or "slots" not in record:
            row["cats"] = [record["intent"]] if "intent" in record else []
        return to_line(row)

    return encoded(map(line, records))
