"""What an import would make of the beginning of some files. Nothing is stored."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from annotation.core import Json
from annotation.core.batches import batched
from annotation.core.problems import Problem
from annotation.datasets.aliases import restore_names
from annotation.datasets.differences import Difference, differences_of
from annotation.datasets.formats import Plan
from annotation.datasets.records import Record, read_records
from annotation.datasets.report import Report
from annotation.datasets.spellings import Spellings
from annotation.datasets.updating import Updates, knowing
from annotation.datasets.uploads import plan_chosen
from annotation.files.headers import OTHER_ROLES, find_header
from annotation.files.layouts import Layout
from annotation.files.questions import Asked, Unanswered
from annotation.files.sources import Source
from annotation.files.stamps import STAMP
from annotation.kinds.formats import Shown
from annotation.projects.models import Item, Project

MOST_READ = 1000
MOST_COMPARED = 20_000
MOST_SHOWN = 10
MOST_DIFFERENCES = 200

_ENCODINGS = {"cp932": "Shift_JIS (CP932)", "euc_jp": "EUC-JP", "cp1252": "Windows-1252"}


class Column(NamedTuple):
    key: str
    """What `Options.columns` calls it."""
    heading: str
    role: str
    cells: list[str]


@dataclass
class Preview:
    formats: list[str] = field(default_factory=list)
    encodings: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    """The caption of each that a column may have."""
    records: int = 0
    labels: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    shown: list[tuple[str, list[Shown]]] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    asked: dict[str, Asked] = field(default_factory=dict)
    problem: Problem | None = None
    is_update: bool = False
    is_export: bool = False
    """Whether it is a sheet that this program wrote, and so is probably meant as an update."""
    new: int = 0
    differences: list[Difference] = field(default_factory=list)

    def notes(self, translate: Callable[[str], str]) -> list[str]:
        """Without the counts of items, which the preview words in its own way."""
        return replace(self.report, updated=0).sentences(translate)[1:]


def most_read(choices: Json) -> int:
    """The few rows that were edited may stand anywhere in a sheet."""
    return MOST_COMPARED if choices.get("update") else MOST_READ


def preview(project: Project, sources: list[Source], choices: Json, read: bool = True) -> Preview:
    found = Preview()
    try:
        plan = plan_chosen(project, sources, choices, most_read(choices))
        found.asked = plan.options.asked
        _describe(found, plan)
        if read:
            _read(found, project, plan)
    except Problem as problem:
        found.problem = problem
        if isinstance(problem, Unanswered):
            found.asked |= problem.asked
    return found


def _describe(found: Preview, plan: Plan) -> None:
    found.formats = list(dict.fromkeys(reading.name for reading in plan.readings))
    found.report.passed_over = [file.name for file in plan.passed_over][:MOST_SHOWN]
    texts = (file for reading in plan.readings for file in reading.files[:20] if not file.is_workbook)
    found.encodings = sorted(set(map(_encoding_of, texts)))
    for layout, [file, *_], _name in plan.readings:
        if isinstance(layout, Layout):
            header = find_header(file, layout.roles, plan.options, further=True)
            found.is_export = STAMP in header.roles
            found.roles = {name: role.caption for name, role in layout.roles.items()} | OTHER_ROLES
            for index, (heading, role) in enumerate(zip(header.headings, header.roles, strict=True)):
                is_clear = header.headings.count(heading) == 1 and heading != str(index + 1)
                cells = [cell for row in header.sample[:3] for cell in row.cells[index : index + 1]]
                found.columns.append(Column(heading if is_clear else f"#{index + 1}", heading, role, cells))
            return


def _encoding_of(file: Source) -> str:
    return "Parquet" if file.is_parquet else _ENCODINGS.get(file.encoding, file.encoding.upper())


def _read(found: Preview, project: Project, plan: Plan) -> None:
    kind, report = project.kind, found.report
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    records = list(
        islice(read_records(plan.readings, kind, knowing(project, plan.options)), plan.options.most_rows)
    )
    spellings = Spellings(project)
    for record in records:
        spellings.note(record)
    spellings.settle(report.notes)
    for record in map(spellings.respell, records):
        if not kind.has_context(record.judgments.content):
            report.no_context += 1
            continue
        found.records += 1
        report.moved_to_meta = sorted({*report.moved_to_meta, *record.moved_to_meta})[:MOST_SHOWN]
        report.ignored = sorted({*report.ignored, *record.ignored})[:MOST_SHOWN]
        for sort, name in (each for label in record.labels for each in kind.formats.labels_in(label)):
            labels[sort][name] += 1
        if len(found.shown) < MOST_SHOWN:
            found.shown.append((record.key, list(kind.formats.show(record.judgments))))
    found.labels = {sort: names.most_common() for sort, names in labels.items()}
    report.hear_readers(plan.options)
    if plan.options.update:
        spellings.name_new_labels(report.notes)
        _compare(found, project, records)


def _compare(found: Preview, project: Project, records: list[Record]) -> None:
    found.is_update, updates = True, Updates(project, found.report)
    for batch in batched(records):
        restore_names(project, batch)
        items = list(Item.objects.filter(project=project, key__in=[record.key for record in batch]))
        found.new += len({record.key for record in batch}) - len(items)
        for update in updates.of(batch, items).values():
            if (
                len(found.differences) < MOST_DIFFERENCES
                and update.changes_anything
                and not update.is_refused
            ):
                found.differences += differences_of(project, update)
