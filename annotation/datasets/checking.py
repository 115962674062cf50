"""The first pass of an import: every record is read and checked before any is stored."""

from collections.abc import Iterator
from operator import attrgetter
from typing import IO

from annotation.core.batches import batched_by_size
from annotation.core.problems import Problem, storable
from annotation.datasets.formats import Plan
from annotation.datasets.limits import line_within_limits
from annotation.datasets.records import Record, read_records
from annotation.datasets.report import Report
from annotation.datasets.spellings import Spellings
from annotation.datasets.steps import scaled
from annotation.datasets.updating import knowing
from annotation.jobs.attempts import Progress
from annotation.projects.models import Project

MOST_NAMED = 20
MAX_LABELS = 5_000
MAX_ANNOTATORS = 20_000

# A batch is stored in one transaction, so many votes or long texts make it smaller.
_BATCH_RECORDS = 2_000
_RECORD_BYTES = 500


class Checked:
    """The records wait in a file, so memory holds only what is known about them as a whole."""

    def __init__(self, plan: Plan, project: Project, spool: IO[bytes], progress: Progress) -> None:
        kind, self.spool, self.count = project.kind, spool, 0
        self.report = Report(passed_over=_some({file.name for file in plan.passed_over}))
        self.named_splits: dict[str, str] = {}
        self.spellings = Spellings(project)
        self.with_new_labels: list[Record] = []
        self.has_ungrouped = False
        self.updates = plan.options.update
        moved, ignored = set(), set()
        for record in read_records(plan.readings, kind, knowing(project, plan.options)):
            if not kind.has_context(record.judgments.content):
                self.report.no_context += 1
                continue
            if self.count % 500 == 0:
                progress.report()
            self.count += 1
            moved.update(record.moved_to_meta)
            ignored.update(record.ignored)
            if record.split and not plan.options.split:
                self.named_splits.setdefault(record.group_digest, record.split)
            self.has_ungrouped |= not record.group
            self._note_names(record)
            spool.write(line_within_limits(record))
        self.report.moved_to_meta, self.report.ignored = _some(moved), _some(ignored)
        self.report.hear_readers(plan.options)
        self.spellings.settle(self.report.notes)
        if self.updates:
            self.spellings.name_new_labels(self.report.notes)
        for record in self.with_new_labels:
            self.spellings.respell(record)

    def _note_names(self, record: Record) -> None:
        if self.spellings.note(record):
            self.with_new_labels.append(record)
        if self.spellings.labels > MAX_LABELS or self.spellings.annotators > MAX_ANNOTATORS:
            raise Problem(
                "There are more than {labels} labels or {annotators} annotators. Is a column mistaken?",
                labels=MAX_LABELS,
                annotators=MAX_ANNOTATORS,
            ).at(file=record.file, line=record.line)

    def records(self) -> Iterator[Record]:
        self.spool.seek(0)
        return map(self.spellings.respell, map(Record.from_line, self.spool))


def batches_of(records: Iterator[Record]) -> Iterator[list[Record]]:
    """Each is sized as it begins, since people may have started labelling."""
    while True:
        most = scaled(_BATCH_RECORDS)
        if not (batch := next(batched_by_size(records, attrgetter("size"), most, most * _RECORD_BYTES), [])):
            return
        yield batch


def _some(names: set[str]) -> list[str]:
    return [storable(name[-80:]) for name in sorted(names)[:MOST_NAMED]]
