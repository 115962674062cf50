from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from annotation.jobs.queueing import cancel
from annotation.web.access import ProjectRequest, project_page


@project_page()
@require_POST
def cancel_job(request: ProjectRequest, pk: int) -> HttpResponse:
    cancel(get_object_or_404(request.project.jobs, pk=pk))
    back = request.POST.get("back", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None):
        return redirect(back)
    return redirect("overview", request.project.slug)
