"""Uploading and downloading records."""

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext

from annotation.datasets.exporting import export_records
from annotation.datasets.report import Report
from annotation.datasets.uploads import IMPORT_TASK, queue_import
from annotation.domain.jsonl import to_line
from annotation.jobs.models import State
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.web.forms.projects import DownloadForm, UploadForm

IMPORTS_SHOWN = 20


@project_page(tab="data")
def data(request: ProjectRequest) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        queue_import(request.project, form.cleaned_data["uploads"], form.cleaned_data["split"] or None)
        return redirect(request.path)
    jobs = request.project.jobs.filter(task=IMPORT_TASK).order_by("-pk")[:IMPORTS_SHOWN]
    context = {
        "form": form,
        "download_form": DownloadForm(auto_id="download_%s"),
        "imports": [(job, Report(**job.result).sentences(gettext) if job.result else []) for job in jobs],
        # While it saves on SQLite, its worker cannot write that it is present.
        "is_importing": any(job.state == State.RUNNING for job in jobs),
        "busy": any(job.unfinished for job in jobs),
    }
    return page(request, "annotation/data.html", context)


@project_page()
def download(request: ProjectRequest) -> StreamingHttpResponse:
    form = DownloadForm(request.GET)
    if not form.is_valid():
        raise Http404
    split = form.cleaned_data["split"]
    name = ".".join(filter(None, [request.project.slug, split, "jsonl"]))
    return StreamingHttpResponse(
        map(to_line, export_records(request.project, split or None)),
        content_type="application/jsonl; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)},
    )
