"""Filters and tags that every template has."""

import json
from collections.abc import Iterable
from datetime import datetime

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext, ngettext_lazy
from markdown_it import MarkdownIt

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.tables import Cell
from annotation.crowd.models import Campaign
from annotation.jobs.workers import unserved_queues
from annotation.projects.models import Project
from annotation.results.comparison import comparison_context
from annotation.results.numbers import clock, decimal, percent, points
from annotation.results.runs import describe_recipe, headline_cells
from annotation.web import hired
from annotation.web.menu import menu_for

register = template.Library()

# No raw HTML, and no images: one could report each reader to another host.
_markdown = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))


for _filter in (percent, decimal, clock, points, comparison_context, describe_recipe, headline_cells):
    register.filter(_filter)


@register.filter
def cell(cell: Cell) -> SafeString:
    text = format_html('<a href="{}">{}</a>', cell.url, cell.text) if cell.url else escape(cell.text)
    if cell.badge and cell.text:
        text = format_html('<span class="badge {}">{}</span>', cell.badge, text)
    return format_html('{} <span class="help pair">{}</span>', text, cell.note) if cell.note else text


@register.filter
def beside(first: Iterable[object], second: Iterable[object]) -> Iterable[tuple[object, object]]:
    return zip(first, second, strict=True)


@register.simple_tag(takes_context=True)
def download_url(context: template.Context, name: str, ending: str, address: str) -> str:
    address = address or context["request"].get_full_path()
    return f"{address}{'&' if '?' in address else '?'}download={name}.{ending}"


@register.filter
def time_left(end: datetime) -> str:
    """Rounded to one unit, since a forecast is no more exact than that."""
    minutes = (end - timezone.now()).total_seconds() / 60
    if minutes < 90:
        count, text = max(1, round(minutes)), ngettext_lazy("{count} minute", "{count} minutes", "count")
    elif minutes < 48 * 60:
        count, text = round(minutes / 60), ngettext_lazy("{count} hour", "{count} hours", "count")
    else:
        count, text = round(minutes / 60 / 24), ngettext_lazy("{count} day", "{count} days", "count")
    return text.format(count=count)


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


@register.filter
def explain(problem: Problem) -> str:
    return problem.render(gettext)


@register.filter
def translated(text: str) -> str:
    """For a text that was marked in Python. `{% translate %}` would double any % in it."""
    return gettext(text) if text else ""


@register.filter
def kind_template(project: Project, name: str) -> str:
    return f"{project.kind_name}/{name}.html"


@register.filter
def dashboard_url(project: Project) -> str:
    return reverse(f"{project.kind_name}:dashboard", args=[project.slug])


@register.inclusion_tag("annotation/parts/menu.html", takes_context=True)
def menu(context: template.Context) -> dict[str, object]:
    return {"menu": menu_for(context["request"]), "query": campaign_query(context)}


@register.simple_tag(takes_context=True)
def campaign_query(context: template.Context) -> str:
    """A crowd worker's links stay in the campaign whose page they are on."""
    participation = context.get("participation")
    return (
        hired.query_for(participation)
        if participation and context["member"] == participation.worker.member
        else ""
    )


@register.simple_tag(takes_context=True)
def crowd_tasks(context: template.Context) -> list[Campaign]:
    """Those that this browser has worked in."""
    return list(dict.fromkeys(each.campaign for each in hired.known_participations(context["request"])))


@register.inclusion_tag("annotation/parts/worker_warning.html")
def worker_warning(*queues: str) -> Json:
    return {"queues": [queue for queue in unserved_queues() if queue in queues]}
