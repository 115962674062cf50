"""Trying a model out."""

from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.evaluation.pins import pin_record
from annotation.forms.inference import SayForm
from annotation.inference.playground import POOL_ITEMS, send_to_annotators, try_out
from annotation.training.models import Run
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.web.pages.pins import chosen_run


@project_page(tab="playground")
def playground(request: ProjectRequest) -> HttpResponse:
    context = chosen_run(request)
    if not (run := context["run"]):
        return page(request, "annotation/playground.html")
    form = SayForm(posted(request))
    context |= {"form": form, "pool_items": POOL_ITEMS}
    if form.is_valid():
        try:
            context |= _answer(request, run, [*form.cleaned_data["earlier"], form.cleaned_data["text"]])
        except Problem as problem:
            form.add_error(None, problem.render(_))
    return page(request, "annotation/playground.html", context)


def _answer(request: ProjectRequest, run: Run, turns: list[str]) -> Json:
    inference = request.project.kind.inference
    content, prediction = try_out(run, turns)
    if "send" in request.POST:
        _send(request, inference.bad_case(content, prediction))
    if "pin" in request.POST:
        is_unsure = request.POST["pin"] == "unsure"
        _pin(request, inference.pinned(content, prediction, not is_unsure), is_unsure)
    return {"content": content, "prediction": prediction, "shown": inference.show(content, prediction)}


def _send(request: ProjectRequest, record: Json) -> None:
    try:
        item, is_new = send_to_annotators(request.project, record)
    except Problem as problem:
        messages.error(request, problem.render(_))
        return
    said = (
        _("Sent to the annotators as a training item.") if is_new else _("This is a training item already.")
    )
    address = reverse("item", args=[request.project.slug, item.pk])
    messages.success(request, format_html('{} <a href="{}">{}</a>', said, address, _("Open the item")))


def _pin(request: ProjectRequest, record: Json, expects_unsure: bool) -> None:
    try:
        pin_record(request.project, record, expects_unsure)
    except Problem as problem:
        messages.error(request, problem.render(_))
        return
    said, address = _("Pinned. Every run is tried on it."), reverse("pins", args=[request.project.slug])
    messages.success(request, format_html('{} <a href="{}">{}</a>', said, address, _("Pinned cases")))
