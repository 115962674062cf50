"""The cases that must never break."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.text import whole_number
from annotation.evaluation import pins
from annotation.inference import pinning
from annotation.inference.promoting import live_run
from annotation.privacy.showing import Veil
from annotation.training.models import Run
from annotation.training.runs import default_run, finished_runs
from annotation.web.access import ProjectRequest, page, project_page

RUNS_OFFERED = 50


def chosen_run(request: ProjectRequest) -> Json:
    """The run that the address names, else the one in use, and the others on offer."""
    runs, live = finished_runs(request.project), live_run(request.project)
    if "run" in request.GET:
        run: Run | None = get_object_or_404(runs, pk=whole_number(request.GET["run"]))
    else:
        run = live or default_run(request.project)
    offered = dict.fromkeys(filter(None, [*runs[:RUNS_OFFERED], live, run])) if run else {}
    return {"run": run, "live": live, "runs": offered}


def pins_of(run: Run, live: Run | None = None) -> Json:
    """The context of `parts/pins.html`. With `live`, it tells which of them break there too."""
    outcomes, problem = pinning.check(run)
    risky = [each.case.pin.pk for each in pins.at_risk(outcomes)]
    of_live = pinning.check(live).outcomes if risky and live and live != run else []
    broken_live = {each.case.pin.pk for each in of_live if each.state == pins.State.BROKEN}
    rows: list[Json] = [dict(row) for row in pinning.describe(run, outcomes)]
    for row in rows:
        row["is_broken_live"] = row["id"] in broken_live
        if row["expected"] and row["prediction"]:
            row["shown"] = run.project.kind.analysis.show(row["expected"], [row["prediction"]])
    return {
        "rows": rows,
        "at_risk": risky,
        "counts": pinning.counts(outcomes),
        "problem": problem,
        "columns": [run.title],
    }


@project_page(tab="pins")
def all_pins(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.method == "POST":
        project.pins.filter(pk=whole_number(request.POST.get("unpin", ""))).delete()
        return redirect(request.get_full_path())
    context = chosen_run(request)
    if context["run"]:
        context["pins"] = pins_of(context["run"], context["live"])
    else:
        veil = Veil(project)
        rows = [
            {"id": pin.pk, "item": pin.item_id, "text": project.kind.texts(veil.texts(content))[0]}
            for pin, content, _example in pins.cases(project)
        ]
        context["pins"] = {"rows": rows}
    return page(request, "annotation/pins.html", context)


@project_page()
@require_POST
def pin_item(request: ProjectRequest, pk: int) -> HttpResponse:
    item = get_object_or_404(request.project.items, pk=pk)
    try:
        if "unpin" in request.POST:
            request.project.pins.filter(item=item).delete()
        else:
            pins.pin_item(item)
            messages.success(request, _("Pinned. Every run is tried on it, against the item's label."))
    except Problem as problem:
        messages.error(request, problem.render(_))
    return redirect("item", request.project.slug, item.pk)
