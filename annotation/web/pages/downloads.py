"""Exports, and the example of each table."""

from collections.abc import Iterator

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header

from annotation.datasets import downloads
from annotation.datasets.models import Export
from annotation.domain.sheets import write_csv, write_xlsx
from annotation.jobs.attempts import Progress
from annotation.operations import audit
from annotation.web.access import ProjectRequest, posted, project_page
from annotation.web.forms.data import DownloadForm
from annotation.web.pages.data import STARTING_DOWNLOAD

_TYPES = {
    "jsonl": "application/jsonl; charset=utf-8",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}


@project_page()
def download(request: ProjectRequest) -> HttpResponseBase:
    """The page's form posts, so that it comes back to show what the format could not hold."""
    form = DownloadForm(posted(request) or request.GET, request.project.kind)
    if not form.is_valid():
        raise Http404
    export = downloads.request_export(request.project, *form.wanted())
    if request.method == "GET" and not export.job:
        return _send(request, export)
    if not export.job:
        request.session[STARTING_DOWNLOAD] = export.pk
    return redirect("data", request.project.slug)


@project_page()
def exported(request: ProjectRequest, pk: int) -> HttpResponseBase:
    export = get_object_or_404(downloads.recent(request.project), pk=pk)
    if export.job and not (export.stored and default_storage.exists(export.stored)):
        raise Http404
    return _send(request, export)


def _send(request: ProjectRequest, export: Export) -> HttpResponseBase:
    name = downloads.file_name(export)
    audit.record(request.user, "export", request.project, name)
    if export.stored:
        return FileResponse(default_storage.open(export.stored), as_attachment=True, filename=name)
    return _attachment(downloads.stream(export, Progress()), name)


@project_page()
def example_table(request: ProjectRequest) -> HttpResponseBase:
    layouts = {layout.name: layout for layout in request.project.kind.formats.LAYOUTS}
    if not (layout := layouts.get(request.GET.get("layout", next(iter(layouts))))):
        raise Http404
    if "xlsx" in request.GET:
        return _attachment(write_xlsx(layout.example), f"{layout.name}.xlsx")
    return _attachment(write_csv(layout.example), f"{layout.name}.csv")


def _attachment(chunks: Iterator[bytes], name: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        chunks,
        content_type=_TYPES.get(name.rpartition(".")[2], "text/plain; charset=utf-8"),
        headers={"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)},
    )
