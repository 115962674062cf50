"""Any page's tables as files: the page's own address, with `download=NAME.csv`, `.md` or `.tex`."""

from collections.abc import Sequence

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from annotation.core import Json
from annotation.core.tables import Table
from annotation.results.files import as_file
from annotation.web.access import ProjectRequest, page

MEDIA_TYPES = {"csv": "text/csv", "md": "text/markdown", "tex": "application/x-tex"}
ALL = "all"


def is_download(request: ProjectRequest) -> bool:
    """A file has all of a table's rows, where the page has one page of them."""
    return "download" in request.GET


def page_with_tables(
    request: ProjectRequest, template: str, context: Json, tables: Sequence[Table]
) -> HttpResponse:
    """The template gets `tables`, by name."""
    if not is_download(request):
        return page(request, template, context | {"tables": {table.name: table for table in tables}})
    name, _, ending = request.GET["download"].partition(".")
    wanted = [table for table in tables if name in (table.name, ALL)]
    if not wanted or ending not in MEDIA_TYPES:
        raise Http404
    headers = {
        "Content-Disposition": content_disposition_header(True, f"{request.project.slug}-{name}.{ending}")
    }
    return HttpResponse(as_file(wanted, ending), f"{MEDIA_TYPES[ending]}; charset=utf-8", headers=headers)
