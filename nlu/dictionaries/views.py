"""The page of a project's dictionaries."""

from pathlib import PurePath

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from annotation.core.problems import Problem, storable
from annotation.core.text import whole_number
from annotation.results.files import attachment
from annotation.web.access import ProjectRequest, page, project_page
from nlu import labels
from nlu.dictionaries import reading, storing
from nlu.dictionaries.forms import DictionaryForm
from nlu.domain.dictionary import ANY_SLOT

PER_PAGE = 50
NAMED = 5


@project_page(tab="dictionaries")
def dictionaries(request: ProjectRequest) -> HttpResponse:
    project, is_upload = request.project, "add" in request.POST
    form = DictionaryForm(*(request.POST, request.FILES) if is_upload else ())
    if request.method == "POST":
        try:
            if not is_upload:
                _change(request)
                return redirect(request.path if "delete" in request.POST else request.get_full_path())
            if form.is_valid():
                _tell(request, form.save(project))
                return redirect(request.path)
        except Problem as problem:
            messages.error(request, problem.render(_))
    words, chosen = storable(request.GET.get("q", ""))[:100], whole_number(request.GET.get("dictionary", ""))
    listed = Paginator(storing.search(project, words, chosen), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "dictionaries": [
            (each, sizes.total(), sizes.most_common()) for each, sizes in storing.with_sizes(project)
        ],
        "slots": [ANY_SLOT, *labels.label_set(project, with_retired=False)["slots"]],
        "words": words,
        "chosen": chosen,
        "page": listed,
        "entries": storing.shown(project, list(listed)),
    }
    return page(request, "nlu/dictionaries.html", context)


def _change(request: ProjectRequest) -> None:
    """What another tab has removed already is no error."""
    project = request.project
    if "from_train" in request.POST:
        _tell(request, storing.add(project, storing.FROM_TRAIN, reading.from_train(project)))
    elif "entry" in request.POST:
        found = storing.search(project).filter(pk=whole_number(request.POST["entry"]))
        for entry in storing.shown(project, list(found)):
            entry.delete()
            messages.success(request, _("Removed “{name}”.").format(name=entry.phrase))
    elif (
        doomed := storing.dictionaries(project)
        .filter(pk=whole_number(request.POST.get("delete", "")))
        .first()
    ):
        storing.remove(doomed, request.user)
        messages.success(request, _("Removed “{name}”.").format(name=doomed.name))


def _tell(request: ProjectRequest, added: storing.Added) -> None:
    said = _("Phrases added: {count}. Models take them up at their next training.")
    messages.success(request, said.format(count=f"{added['phrases']:,}"))
    if added["new_slots"]:
        messages.warning(request, _("New slots: {names}.").format(names=", ".join(added["new_slots"])))
    if clashes := added["other_values"]:
        said = _(
            "Phrases listed twice with different values, which keep the first: {count}, such as {names}."
        )
        messages.warning(request, said.format(count=len(clashes), names=", ".join(clashes[:NAMED])))


@project_page()
def download(request: ProjectRequest, pk: int) -> HttpResponseBase:
    dictionary = get_object_or_404(storing.dictionaries(request.project), pk=pk)
    return attachment(storing.as_csv(dictionary, request.user), f"{PurePath(dictionary.name).stem}.csv")
