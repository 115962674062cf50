"""How the labels were made, for a paper's method section. It holds counts, and nothing that names anyone."""

from collections import Counter
from importlib import import_module
from importlib.util import find_spec
from statistics import median
from types import ModuleType
from typing import NotRequired

from typing_extensions import TypedDict

from annotation.jobs.attempts import Progress
from annotation.kinds.judgments import Status
from annotation.kinds.survey import Survey
from annotation.projects.models import Item, Project, SourceType, Standing
from annotation.quality.models import Decision
from annotation.quality.progress import seat_counts
from annotation.quality.reports import report_task
from annotation.quality.verdicts import all_verdicts, gather_once
from annotation.stats.agreement import Agreement


class _RowCounts(TypedDict):
    imported_workers: int
    rejected_people: int
    failed_people: int
    paused_people: int
    answers_of_paused: int
    open_seats: int
    leased_seats: int
    submitted_seats: int
    surplus_seats: int
    rejected_seats: int
    checked_seats: int
    skipped_seats: int
    expired_seats: int
    withdrawn_items: int
    copies: NotRequired[int]
    """Older reports have none."""
    gold_items: int
    reviewed_items: int
    imported_labels: int
    overlaps: list[int]


class MethodCounts(_RowCounts):
    workers: int
    median_load: float | None
    greatest_load: int | None
    items: int
    waiting: int
    labelled: int
    disputed: int
    answers: int
    assisted_answers: int
    votes: int
    votes_by_grade: dict[str, int]
    spans: int
    passes: int
    agreement: Agreement
    of_kind: NotRequired[object]
    """The kind's own part: for replies that name their systems, the leaderboard."""


def count_labelling(project: Project, progress: Progress) -> MethodCounts:
    kind, survey, total = project.kind, Survey(), project.items.count()
    statuses = Counter(verdict.status for _, _, verdict in all_verdicts(project, project.items.all()))
    spans = 0
    for _, judgments in gather_once(project, project.items.all()):
        seen = kind.consensus.observe(judgments)
        survey.add(judgments.answers, seen, judgments.prompted)
        spans += sum(map(len, seen.spans.values()))
        progress.report(fraction=min(1, survey.items / max(1, total)))
    whole, loads = survey.project, [person.answers for person in survey.people.values()]
    return {
        "workers": len(loads),
        "median_load": median(loads) if loads else None,
        "greatest_load": max(loads, default=None),
        "items": survey.items,
        "waiting": statuses[Status.WAITING],
        "labelled": statuses[Status.LABELLED],
        "disputed": statuses[Status.DISPUTED],
        "answers": whole.answers,
        "assisted_answers": whole.prompted,
        "votes": whole.labels.total(),
        "votes_by_grade": {grade: whole.labels[grade] for grade in reversed(list(kind.scale))},
        "spans": spans,
        "passes": whole.passes,
        "agreement": survey.figures(list(kind.scale), {}, {})["agreement"],
        **_from_rows(project),
        "of_kind": (own := own_part(project)) and own.figures(project, progress),
    }


METHOD_TASK = report_task("method", count_labelling)


def own_part(project: Project) -> ModuleType | None:
    """The kind's `method.py`, if it adds to the report. It has `figures`, and `tables` of those."""
    name = f"{project.kind_name}.method"
    return import_module(name) if find_spec(name) else None


def _from_rows(project: Project) -> _RowCounts:
    counted = project.assignments.counted().filter(item__in=project.items.all(), is_duplicate=False)
    decisions = Decision.objects.filter(item__in=project.items.all())
    seats = seat_counts(project)
    return {
        "imported_workers": counted.filter(member__source=SourceType.IMPORTED)
        .values("member")
        .distinct()
        .count(),
        "rejected_people": project.members.filter(rejected=True).count(),
        "failed_people": project.members.filter(standing=Standing.FAILED).count(),
        "paused_people": project.members.filter(standing=Standing.PAUSED).count(),
        "answers_of_paused": counted.filter(member__standing=Standing.PAUSED).count(),
        "open_seats": seats["open"],
        "leased_seats": seats["leased"],
        "submitted_seats": seats["submitted"],
        "surplus_seats": seats["surplus"],
        "rejected_seats": seats["rejected"],
        "checked_seats": seats["checked"],
        "skipped_seats": seats["skipped"],
        "expired_seats": seats["expired"],
        "withdrawn_items": Item.objects.filter(project=project, withdrawn=True).count(),
        "copies": project.items.filter(copy_of__isnull=False).count(),
        "gold_items": project.gold.filter(item__withdrawn=False).count(),
        "reviewed_items": decisions.filter(source=SourceType.PERSON).count(),
        "imported_labels": decisions.filter(source=SourceType.IMPORTED).count(),
        "overlaps": sorted(project.items.values_list("overlap", flat=True).distinct()),
    }
