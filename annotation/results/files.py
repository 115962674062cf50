"""Tables, exports and bundles as files."""

from collections.abc import Iterator, Sequence

from django.core.files import File
from django.http import FileResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation.accounts.models import User
from annotation.core.tables import Table
from annotation.datasets import downloads
from annotation.datasets.delivering import deliver
from annotation.datasets.models import Export
from annotation.files.sheets import write_csv
from annotation.inference import packing
from annotation.training.models import Run

_TYPES = {
    "jsonl": "application/jsonl; charset=utf-8",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
    "zip": "application/zip",
}


def as_file(tables: Sequence[Table], ending: str) -> bytes:
    if ending != "csv":
        return "\n".join(table.markdown() if ending == "md" else table.latex() for table in tables).encode()
    if len(tables) == 1:
        return b"".join(write_csv(tables[0].sheet()))
    rows: list[Sequence[str | float | None]] = []
    for table in tables:
        rows += [table.title], *table.sheet(), []
    return b"".join(write_csv(rows))


def export_response(export: Export, user: User) -> HttpResponseBase:
    content, name = deliver(export, user), downloads.file_name(export)
    if isinstance(content, File):
        return FileResponse(content, as_attachment=True, filename=name)
    return attachment(content, name)


def bundle_response(run: Run, user: User) -> StreamingHttpResponse:
    return attachment(packing.pack(run, user), packing.file_name(run))


def attachment(chunks: Iterator[bytes], name: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        chunks,
        content_type=_TYPES.get(name.rpartition(".")[2], "text/plain; charset=utf-8"),
        headers={"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)},
    )
