"""The list of items: finding them, correcting them where they stand, and ticking them for an action."""

from collections.abc import Mapping
from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from django.utils.translation import gettext_noop as _
from django.views.decorators.cache import never_cache

from annotation.bulk.actions import offered
from annotation.core.problems import Problem
from annotation.core.splits import SPLITS
from annotation.forms.data import DownloadForm
from annotation.kinds.judgments import Judgments
from annotation.projects.models import Item, Project, Role, SourceType, Stage
from annotation.quality.filtering import EVERYTHING, ItemFilter
from annotation.quality.models import STATUS_CHOICES
from annotation.quality.sorting import listed
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.item_rows import item_rows

PER_PAGE = 50
MOST_ANNOTATORS = 300
"""In the menu. Each annotator's own page leads to their items too."""
SORTS = {
    "disagreement": _("Most disagreement first"),
    "confidence": _("Least confident first"),
    "changed": _("Last changed first"),
    "frequency": _("Most frequent text first"),
}
FOLDED = ("slot_words", "score_min", "score_max", "doubted", "member", "source", "import_id", "meta_key")


class Menu(NamedTuple):
    """One of the filter's drop-down lists."""

    name: str
    caption: str
    unset: str
    choices: Mapping[str, object]
    chosen: str


@project_page(Role.REVIEWER, tab="items")
@never_cache  # or Back would show the rows as they were before their corrections
def items(request: ProjectRequest) -> HttpResponse:
    project = request.project
    try:
        wanted = ItemFilter.of(request.GET)
        found, refusal = listed(project, wanted), ""
    except Problem as problem:
        wanted, found, refusal = EVERYTHING, [], problem.render(gettext)
    shown = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    rows = item_rows(project, list(shown), wanted)
    metas = (row.item.envelope["meta"] for row in rows)
    context = {
        "page": shown,
        "rows": rows,
        "wanted": wanted,
        "refusal": refusal,
        "labels": project.kind.label_set(project),
        "menus": {menu.name: menu for menu in _menus(project, wanted, request.GET.dict())},
        "is_unfolded": any(request.GET.get(name) for name in FOLDED),
        "meta_keys": sorted({key for meta in metas if isinstance(meta, dict) for key in meta})[:100],
        "download_form": DownloadForm(None, project.kind),
        "actions": [(name, gettext(caption)) for name, caption in offered(project, request.member)],
        "screen": _screen(project, rows[0].item) if rows and project.kind.names else None,
    }
    return page(request, "annotation/items.html", context)


@project_page(Role.REVIEWER)
@never_cache
def row(request: ProjectRequest, pk: int) -> HttpResponse:
    """One row as it is now, for the list to show after a correction. The query is the list's."""
    project = request.project
    get_object_or_404(Item.objects, project=project, pk=pk)
    try:
        wanted = ItemFilter.of(request.GET)
    except Problem:
        wanted = EVERYTHING
    context = {
        "row": item_rows(project, [pk], wanted)[0],
        "wanted": wanted,
        "labels": project.kind.label_set(project),
        "is_whole": True,
        "has_left": not wanted.model_copy(update={"similar": None}).items_of(project).filter(pk=pk).exists(),
    }
    return page(request, "annotation/parts/item_row.html", context)


def _screen(project: Project, item: Item) -> object:
    """The labels on offer, as the labelling screen gets them."""
    layout = project.kind.lay_out(Judgments(item.content), item.overlap, project.rules)
    return project.kind.present(project, item.content, layout)["labels"]


def _menus(project: Project, wanted: ItemFilter, given: Mapping[str, object]) -> list[Menu]:
    """Those that have anything to choose from. A value from the address stays, even if not on offer."""
    kind = project.kind
    labels = kind.label_set(project)
    states = STATUS_CHOICES | {"flagged": _("Flagged"), "gold": _("Gold"), "withdrawn": _("Withdrawn")}
    doubts = {"any": _("All doubted labels"), **kind.assistance.PARTS}
    members = project.members.order_by("name").values_list("pk", "name")
    annotators = [*members[:MOST_ANNOTATORS], *(members.filter(pk=wanted.member) if wanted.member else ())]
    imports = project.imports.filter(stage=Stage.DONE).order_by("-pk").values_list("pk", "files")
    described: list[tuple[str, str, str, Mapping[str, object]]] = [
        ("status", _("State"), _("All states"), _translated(states)),
        ("split", _("Split"), _("All splits"), {split: split for split in SPLITS}),
        ("intent", _("Intent"), _("All intents"), {name: name for name in labels.get("intents", ())}),
        ("slot", _("Slot"), _("All slots"), {name: name for name in labels.get("slots", ())}),
        ("grade", _("Grade"), _("All grades"), dict(reversed(list(kind.scale.items())))),
        (
            "sort",
            _("Order"),
            _usual_order(wanted),
            _translated(SORTS),
        ),
        ("doubted", _("Doubted by a model"), _("Doubted or not"), _translated(doubts)),
        ("member", _("Annotator"), _("All annotators"), {str(pk): name for pk, name in annotators}),
        ("source", _("Source"), _("All sources"), dict(SourceType.choices)),
        (
            "import_id",
            _("Imported from"),
            _("All imports"),
            {str(pk): f"#{pk} {' '.join(files[:1])}" for pk, files in imports},
        ),
    ]
    menus = []
    for name, caption, unset, choices in described:
        chosen = str(given.get(name, ""))
        if choices or chosen:
            kept = {chosen: chosen} if chosen and chosen not in choices else {}
            menus.append(Menu(name, gettext(caption), gettext(unset), {**kept, **choices}, chosen))
    return menus


def _usual_order(wanted: ItemFilter) -> str:
    if wanted.similar:
        return _("Most similar first")
    return _("Strongest doubt first") if wanted.doubted else _("In import order")


def _translated(captions: Mapping[str, object]) -> dict[str, str]:
    return {name: gettext(str(caption)) for name, caption in captions.items()}
