from collections.abc import Iterator

from annotation.domain import Json
from annotation.projects.models import Project
from annotation.quality.merging import merge_all


def export_records(project: Project, split: str | None = None, method: str = "plain") -> Iterator[Json]:
    """Native records in import order."""
    items = project.items.filter(split=split) if split else project.items.all()
    for item, judgments, verdict in merge_all(project, items, method):
        envelope = {"id": item.key, "group": item.group or None, "split": item.split, "meta": item.meta}
        envelope["overlap"] = None if item.overlap == project.overlap else item.overlap
        given = {name: value for name, value in envelope.items() if value is not None}
        yield given | project.kind.record(judgments, verdict)
