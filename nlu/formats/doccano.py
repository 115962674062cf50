"""doccano's JSON Lines, of sequence labelling, classification, and intent detection with slot filling."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from annotation.core import Json
from annotation.core.problems import Problem, located, storable
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import Name, Shape, validate
from annotation.core.splits import SPLIT_NAMES
from annotation.files.formats import NO, SURE, Raw, ReadOptions
from annotation.files.questions import Question
from annotation.files.sources import Source, first_records
from nlu.formats.gathering import by_person, gathered, identity
from nlu.formats.json_spans import tagged_with
from nlu.formats.losses import OURS, RELATIONS, first_intent
from nlu.formats.offsets import CODE_POINTS, OFFSETS, UTF16, WIDE, converter
from nlu.formats.tags import are_tags
from nlu.formats.tool_tables import doccano_rows, is_doccanos

UNLABELLED, NO_SLOTS = "unlabelled", "no-slots"
EMPTY = Question(
    "empty_spans",
    _("A text without spans"),
    {UNLABELLED: _("Is not labelled yet"), NO_SLOTS: _("Was checked, and has no slots")},
)
QUESTIONS = [OFFSETS, EMPTY]

_LISTS = ("label", "labels", "entities", "cats")
_APPROVER = "annotation_approver"  # up to doccano 1.2, which lists each person's marks under `annotations`
_NO_PEOPLE = {"all", "unknown", *SPLIT_NAMES}
_LEFT_OUT = {"relations": RELATIONS, "Comments": _("Comments, which were left out: {count}.")}
_MAYBE_UNSEEN = _(
    "Rows without a span, left unlabelled because doccano writes unopened texts the same: {count}. "
    "If all were checked, choose so in the preview, or with --empty-spans no-slots."
)


class _OldMark(Shape):
    user: Name
    label: Name


class _OldRow(Shape):
    annotations: list[_OldMark]


class _Ours(Shape):
    labelled: list[str] = []


def fit(file: Source, options: ReadOptions) -> int:
    if not options.columns and is_doccanos(file):
        return SURE
    rows = first_records(file)
    if any(_APPROVER in row and "annotations" in row for row in rows):
        return SURE
    is_other = any(row.keys() & {"intent", "slots", "annotations", "candidates", "spans"} for row in rows)
    is_other |= any("text" not in row and row.keys() & {"tokens", "words"} for row in rows)
    has_lists = any(isinstance(row.get(name), list) for row in rows for name in _LISTS)
    return SURE if has_lists and not is_other and all(map(_has_doccanos_marks, rows)) else NO


def _has_doccanos_marks(row: Json) -> bool:
    categories, spans = _marks(row)
    return not are_tags(categories) and all(
        not isinstance(span, dict) or ("start_offset" in span and "label" in span) for span in spans
    )


def _marks(row: Json) -> tuple[list[str], list[object]]:
    """Its categories and its spans."""
    categories, spans = [], []
    for name in filter(row.get, _LISTS):
        for mark in row[name] if isinstance(row[name], list) else [row[name]]:
            if isinstance(mark, str | int) and name != "entities":
                categories.append(str(mark))
            else:
                spans.append(mark)
    return categories, spans


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    """Unless a project shares its annotations, its export has a file for each member, with every text."""
    readers = [_Reader(file, options) for file in files]
    owners: dict[int, str] = {}
    is_shared = False
    for reader in readers:
        for row in reader.survey():
            if len(files) > 1 and "id" in row and not _is_our_export(row):
                is_shared |= owners.setdefault(hash(identity(row)), reader.member) != reader.member
    members = {reader.member for reader in readers if reader.has_labels}
    are_people = is_shared and len(members) > 1 and not members & _NO_PEOPLE
    if are_people:
        options.notes.add(_("Each file is read as one person's answers: {names}."), *sorted(members))
    raws = (raw for reader in readers for raw in reader.raws(reader.member if are_people else None))
    return gathered(raws, options.losses) if is_shared else raws


def _is_doccanos(row: Json) -> bool:
    """Whether doccano wrote it, and not a script."""
    return type(row.get("id")) is int or bool(row.keys() & {*_LEFT_OUT, _APPROVER})


def _is_our_export(row: Json) -> bool:
    return not _is_doccanos(row) and isinstance(row.get("id"), str) and "split" in row


@dataclass
class _Reader:
    file: Source
    options: ReadOptions
    has_spans: bool = False
    has_labels: bool = False

    @property
    def member(self) -> str:
        return storable(PurePosixPath(self.file.name.removesuffix(".gz")).stem)

    def _rows(self) -> Iterator[tuple[int, Json]]:
        rows = doccano_rows(self.file, self.options) if is_doccanos(self.file) else self.file.records()
        return islice(rows, self.options.most_rows)

    def survey(self) -> Iterator[Json]:
        for _line, row in self._rows():
            categories, spans = _marks(row)
            self.has_spans |= bool(spans)
            self.has_labels |= bool(spans or categories)
            yield row

    def raws(self, person: str | None) -> Iterator[Raw]:
        for line, row in self._rows():
            with located(file=self.file.name, line=line):
                record = self._record(row, person)
            yield Raw(record, self.file.name, line)

    def _record(self, row: Json, person: str | None) -> Json:
        record = {name: value for name, value in row.items() if name not in (*_LISTS, _APPROVER, OURS)}
        if "text" not in record and "data" in record:
            record["text"] = record.pop("data")
        if not isinstance(text := record.get("text"), str):
            raise Problem("The text is empty.").at(field="text")
        for name, sentence in _LEFT_OUT.items():
            if isinstance(record.get(name), list):
                self.options.losses[sentence] += len(record.pop(name))
        if OURS in row:
            with located(field=OURS):
                record |= validate(_Ours, row[OURS]).model_extra or {}
        record["meta"] = record.get("meta") or None
        if "annotations" in row:
            return record | {"annotations": self._old_answers(row, text)}
        categories, spans = _marks(row)
        label = first_intent(categories, self.options.losses)
        if spans or self._has_no_slots(row, bool(categories)):
            label |= self._tagged(spans, text, row)
        return record | by_person(label, person)

    def _old_answers(self, row: Json, text: str) -> list[Json]:
        by_user = defaultdict(list)
        for mark in validate(_OldRow, row).annotations:
            by_user[mark.user].append(mark.model_dump())
        answers = []
        for user, marks in by_user.items():
            spans = [mark for mark in marks if "start_offset" in mark]
            label = first_intent([mark["label"] for mark in marks if mark not in spans], self.options.losses)
            answers.append({"annotator": user, **label, **(self._tagged(spans, text, row) if spans else {})})
        return answers

    def _has_no_slots(self, row: Json, has_intent: bool) -> bool:
        """Whether a row without spans says so, or was merely never opened."""
        labelled = row[OURS].get("labelled", []) if OURS in row else []
        if "slots" in labelled or ("entities" in row and has_intent and "intent" not in labelled):
            return True
        if _is_our_export(row):  # 0.2.0 wrote no `labelled`, and left `entities` out instead
            return OURS not in row and "entities" in row
        if not self.has_spans or [] not in (row.get("label"), row.get("labels"), row.get("entities")):
            return False
        is_scripts = "id" not in row and not _is_doccanos(row) and row.get("cats") != []
        meaning = self.options.ask(EMPTY, otherwise=NO_SLOTS if is_scripts else UNLABELLED)
        self.options.losses[_MAYBE_UNSEEN] += meaning == UNLABELLED
        return meaning == NO_SLOTS

    def _tagged(self, spans: Sequence[object], text: str, row: Json) -> Json:
        is_of_0_2 = _is_our_export(row) and OURS not in row
        if is_of_0_2 and spans and WIDE.search(text) and not self.options.told.get(OFFSETS.name):
            self.options.notes.add(_("Offsets are read as code points, which marubatsu 0.2.0 wrote."))
        convert = converter(self.options, CODE_POINTS if is_of_0_2 else UTF16)
        return tagged_with(spans, text, self.options.losses, convert)
