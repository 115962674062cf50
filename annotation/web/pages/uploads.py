"""The preview of an upload, in which its columns are mapped before it is imported."""

from contextlib import suppress

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from annotation.core.problems import Problem
from annotation.datasets import uploads
from annotation.datasets.previewing import most_read, preview
from annotation.files.questions import Asked
from annotation.forms.base import OptionsForm
from annotation.forms.data import PoolForm, QuestionsForm, ReadingForm, chosen_columns, table_signature
from annotation.mining import building
from annotation.training.runs import learnt_run
from annotation.web.access import ProjectRequest, page, project_page


@project_page(tab="data")
def preview_upload(request: ProjectRequest, pk: int) -> HttpResponse:
    project, action = request.project, request.POST.get("action")
    upload = get_object_or_404(project.uploads, pk=pk)
    if action == "discard":
        uploads.discard(upload)
        return redirect("data", project.slug)

    form = ReadingForm(request.POST or upload.choices | request.GET.dict(), project.kind)
    told = (
        QuestionsForm.told_in(request.POST, project.kind) if request.POST else uploads.told_in(upload.choices)
    )
    choices = form.choices() | {"told": told}
    with uploads.sources_of(upload) as sources:
        recognised = preview(project, sources, choices, read=False)
        choices["columns"] = chosen_columns(request.POST, recognised, upload.choices.get("columns", {}))
        shown = preview(project, sources, choices)

    miner = project.kind.formats.MINER
    if not (miner and shown.formats and set(shown.formats) <= set(miner.FORMATS)):
        miner = None
    given = request.POST if "mining" in request.POST else None
    mining_forms = (
        [OptionsForm(given, miner.Settings()), PoolForm(given, request.FILES or None)] if miner else []
    )
    is_ready = form.is_valid() and not shown.problem
    if is_ready and (
        action == "import" or (action == "mine" and all(each.is_valid() for each in mining_forms))
    ):
        with suppress(Problem):  # a second click
            if action == "mine" and miner:
                settings, pool = (each.cleaned_data for each in mining_forms)
                building.queue_mining(upload, choices, miner.Settings(**settings), pool["pool"])
            else:
                uploads.queue_import(upload, choices | {"by": request.user.pk})
        return redirect("data", project.slug)

    asked_by_import = {name: Asked(*each) for name, each in upload.choices.get("asked", {}).items()}
    context = {
        "upload": upload,
        "form": form,
        "questions": QuestionsForm(project.kind, shown.asked | asked_by_import, told),
        "preview": shown,
        "table": table_signature(recognised),
        "notes": shown.notes(gettext),
        "most_read": most_read(choices),
        "mining_forms": mining_forms,
        "ranker": miner and learnt_run(project),
    }
    return page(request, "annotation/upload.html", context)
