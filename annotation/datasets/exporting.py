"""Records out, in any format, a batch at a time."""

from collections.abc import Iterable, Iterator
from functools import partial

from django.db.models import Count, F

from annotation.changes.reading import read_between_changes
from annotation.changes.running import settle
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import SPLITS
from annotation.datasets.cards import TRACE, Scope, Trace
from annotation.datasets.hub import write_dataset
from annotation.datasets.records import Envelope
from annotation.datasets.updating import state_of
from annotation.files.formats import Losses, Writer
from annotation.files.jsonl import to_line
from annotation.files.parquet_writing import write_parquet
from annotation.files.spools import encoded
from annotation.files.stamps import STAMP
from annotation.kinds.protocol import TaskKind
from annotation.privacy.showing import veiled
from annotation.projects.models import Project
from annotation.quality.copies import as_exported
from annotation.quality.filtering import EVERYTHING, ItemFilter
from annotation.quality.merging import merge_all
from annotation.quality.overlaps import record_fields
from annotation.quality.scoring import score

PLAIN = "plain"


def export_records(
    project: Project, wanted: ItemFilter = EVERYTHING, method: str = PLAIN, writer: Writer | None = None
) -> Iterator[Json]:
    """Native records in import order, all as they were at one moment."""
    if wanted.reads_labels:
        settle(project)
        score(project)
    return veiled(
        project, read_between_changes(project, partial(_records, project, wanted, method, writer or _NATIVE))
    )


def _records(project: Project, wanted: ItemFilter, method: str, writer: Writer) -> Iterator[Json]:
    moved, kind = _split_groups(project) if writer.whole_groups else {}, project.kind
    items = (wanted.model_copy(update={"split": None}) if moved else wanted).items_of(project)
    scope = Scope(project, wanted, method)
    if writer.is_traced:
        items = items.annotate(final_source=F("decision__source"))
    for judged, shared in as_exported(project, merge_all(project, items, method)):
        item, judgments, verdict = judged
        given = {name: value for name, value in item.envelope.items() if value is not None}
        given["split"] = moved.get(item.group_digest, item.split)
        if wanted.split not in (None, given["split"]):
            continue
        if writer.is_stamped:
            given[STAMP] = state_of(kind, item, judgments.final)
        if writer.is_traced:
            given[TRACE] = Trace(scope, judged)
        yield given | shared | record_fields(project, judged) | kind.record(judgments, verdict)


def _split_groups(project: Project) -> dict[str, str]:
    """The most held-out split of each group that lies in several, so that none of it is trained on."""
    groups = project.items.values("group_digest").annotate(splits=Count("split", distinct=True))
    rows = project.items.filter(group_digest__in=groups.filter(splits__gt=1).values("group_digest"))
    return dict(sorted(rows.values_list("group_digest", "split"), key=lambda row: SPLITS.index(row[1])))


def _write_native(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    return encoded(map(to_line, records))


_NATIVE = Writer(_("Native records"), "jsonl", _write_native)
_DATASET = Writer(_("Data set with a card (Hugging Face)"), "zip", write_dataset, is_traced=True)


def writers_of(kind: TaskKind) -> dict[str, Writer]:
    shapes = [Envelope, kind.formats.DATASET.RECORD]
    parquet = Writer("Parquet", "parquet", lambda records, _lost: write_parquet(records, shapes))
    return {"native": _NATIVE, **kind.formats.WRITERS, "parquet": parquet, "dataset": _DATASET}


def writer_for(project: Project, format_name: str) -> Writer:
    writers = writers_of(project.kind)
    if format_name not in writers:
        raise Problem("“{value}” is not one of {choices}.", value=format_name, choices=", ".join(writers))
    return writers[format_name]
