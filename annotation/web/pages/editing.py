"""Editing an item, and adding an item or a candidate, by hand."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.corrections import editing
from annotation.datasets import by_hand
from annotation.forms import editing as form_editing
from annotation.forms.items import ItemForm, NewItemForm, NewPartForm
from annotation.projects.models import Item
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.web.pages.changes import tell, way_back


@project_page(tab="items")
def edit_item(request: ProjectRequest, pk: int) -> HttpResponse:
    project, sent = request.project, posted(request)
    back = way_back(request, "items") if "next" in request.GET else reverse("item", args=[project.slug, pk])
    is_adding = "add" in request.POST
    context: Json = {}
    with form_editing.editing(project, sent is not None):
        item = get_object_or_404(Item.objects, project=project, pk=pk)
        form = ItemForm(None if is_adding else sent, item)
        part_form = NewPartForm(sent if is_adding else None, project)
        try:
            if part_form.is_valid():
                tell(request, editing.add_part(item, request.user, part_form.cleaned_data))
                return redirect(back)
            if form.is_valid():
                answers, meta = request.POST.get("answers", ""), form.cleaned_data["meta"]
                if change := editing.edit_item(item, request.user, form.texts, answers, meta=meta):
                    tell(request, change)
                return redirect(back)
        except editing.Doubtful as question:
            context = {"question": question, "consequence": project.kind.editing.CONSEQUENCE}
        except Problem as problem:
            _show(part_form if is_adding else form, problem)
    context |= {"item": item, "form": form, "part_form": part_form, "back": back}
    return page(request, "annotation/edit_item.html", context)


@project_page(tab="items")
def add_item(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = NewItemForm(posted(request), project, request.GET.get("split", ""))
    if form.is_valid():
        try:
            item, change = by_hand.add_item(project, request.user, form.record)
        except Problem as problem:
            _show(form, problem)
        else:
            said = format_html(
                '{} <a href="{}">{}</a> · <a href="{}">{}</a>',
                gettext("The item was added to {split}.").format(split=item.split),
                reverse("item", args=[project.slug, item.pk]),
                gettext("Open it"),
                reverse("change", args=[project.slug, change.pk]),
                gettext("See or undo it"),
            )
            messages.success(request, said)
            return redirect(
                reverse("add-item", args=[project.slug], query={"split": form.cleaned_data["split"]})
            )
    return page(request, "annotation/add_item.html", {"form": form})


def _show(form: forms.BaseForm, problem: Problem) -> None:
    form.add_error(problem.field if problem.field in form.fields else None, problem.cause(gettext))
