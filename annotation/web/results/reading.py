"""Pages that read what a run stored."""

from functools import wraps
from typing import Any

from django.http import HttpResponseBase

from annotation.domain.problems import Problem
from annotation.web.access import ProjectRequest, View, page


def reads_stored_files(view: View) -> View:
    """If a file is gone, say which."""

    @wraps(view)
    def guarded(request: ProjectRequest, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except Problem as problem:
            response = page(request, "annotation/unreadable.html", {"problem": problem})
            response.status_code = 404
            return response

    return guarded
