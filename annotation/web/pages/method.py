"""One report with what a paper's method section needs."""

from django.http import HttpResponse

from annotation.jobs.models import UNFINISHED
from annotation.training.measuring import bring_up_to_date
from annotation.training.method import METHOD_TASK, newest_count, request_count
from annotation.training.runs import measured_runs
from annotation.web.access import ProjectRequest, project_page
from annotation.web.results.downloads import page_with_tables
from annotation.web.results.method import method_tables
from annotation.web.results.reading import chosen_runs


@project_page(tab="runs")
def method(request: ProjectRequest) -> HttpResponse:
    project = request.project
    request_count(project)
    runs = measured_runs(project)
    chosen = chosen_runs(request, runs, by_default=1)[::-1]
    is_measured, job = bring_up_to_date(chosen), newest_count(project)
    context = {
        "runs": runs,
        "chosen": chosen,
        "job": job,
        "busy": project.jobs.filter(task=METHOD_TASK, state__in=UNFINISHED).exists() or not is_measured,
    }
    tables = method_tables(project, job.result if job else None, chosen)
    return page_with_tables(request, "annotation/method.html", context, tables)
