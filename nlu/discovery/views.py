"""The pages of Discover: all groups, and one to read and name."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from annotation.core.problems import Problem
from annotation.forms.filling import fill
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.pages.changes import tell
from nlu.discovery import grouping
from nlu.discovery.forms import GroupingForm, NameForm, SplitForm
from nlu.discovery.naming import name_group
from nlu.discovery.reading import Found, describe, open_copies, standing
from nlu.labels import label_set

PER_PAGE, TYPICAL = 120, 4


@project_page(tab="discover")
@never_cache
def groups(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.method == "POST":
        try:
            if "merge" in request.POST:
                return redirect(
                    "nlu:group", project.slug, grouping.merge(project, _numbers(request, "groups")).pk
                )
            given = {name: request.POST.get(name) for name in GroupingForm.base_fields}
            grouping.request_groups(project, **fill(GroupingForm(), given).cleaned_data)
        except Problem as problem:
            messages.error(request, problem.cause(_))
        return redirect("nlu:discover", project.slug)
    job = grouping.GROUP_TASK.latest(project)
    if job and job.unfinished:
        return page(request, "nlu/discover.html", {"job": job})
    copies = open_copies(project)
    found, left = standing(project, copies), sum(map(len, copies.values()))
    shown = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "job": job,
        "form": GroupingForm(initial={"use_encoder": job.payload["use_encoder"]} if job else None),
        "page": shown,
        "groups": describe(list(shown), TYPICAL),
        "left": left,
        "ungrouped": left - sum(each.size for each in found),
        "encoder": found[0].group.encoder if found else "",
    }
    return page(request, "nlu/discover.html", context)


@project_page(tab="discover")
@never_cache
def group(request: ProjectRequest, pk: int) -> HttpResponse:
    project = request.project
    found = standing(project)
    at = next((at for at, each in enumerate(found) if each.group.pk == pk), None)
    if at is None:
        messages.error(request, grouping.gone().cause(_))
        return redirect("nlu:discover", project.slug)
    following = _following(found, at)
    if request.method == "POST":
        try:
            if "split" in request.POST:
                form = fill(SplitForm(), {"count": request.POST.get("count")})
                grouping.request_split(project, pk, form.cleaned_data["count"])
                return redirect("nlu:discover", project.slug)
            name = fill(NameForm(), {"intent": request.POST.get("intent")}).cleaned_data["intent"]
            tell(request, name_group(request.member, pk, name, _numbers(request, "lines")))
            return (
                redirect("nlu:group", project.slug, following)
                if following
                else redirect("nlu:discover", project.slug)
            )
        except Problem as problem:
            messages.error(request, problem.cause(_))
    [described] = describe([found[at]])
    context = {
        "group": described,
        "place": at + 1,
        "total": len(found),
        "following": following,
        "intents": label_set(project, with_retired=False)["intents"],
        "ticked": set(_numbers(request, "lines"))
        if "intent" in request.POST
        else {line.item for line in described.lines},
        "split_form": SplitForm(),
    }
    return page(request, "nlu/group.html", context)


def _following(found: list[Found], at: int) -> int | None:
    """Strays are better grouped again with all that is left than read group by group."""
    return next((each.group.pk for each in found[at + 1 :] if not each.is_remnant), None)


def _numbers(request: ProjectRequest, name: str) -> list[int]:
    return [int(each) for each in request.POST.getlist(name) if each.isdecimal() and len(each) < 16]
