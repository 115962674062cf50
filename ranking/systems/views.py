"""The leaderboard, two systems side by side, and the planner."""

from collections.abc import Iterator
from typing import Any, TypedDict
from urllib.parse import urlencode

from django.http import Http404, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.core.problems import Problem
from annotation.jobs.attempts import Progress
from annotation.projects.models import Item, Project
from annotation.quality.verdicts import verdicts_of
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.charts import interval_chart
from annotation.web.tables import page_with_tables
from ranking.domain.leaderboard import Pair
from ranking.domain.rules import GRADES, SYMBOLS
from ranking.domain.scores import ballots
from ranking.domain.types import Turn
from ranking.judges.reading import find_judge
from ranking.systems import leaderboard, planner, tables
from ranking.systems.forms import BoardForm, PairForm, PlanForm
from ranking.systems.leaderboard import Board, Current

TURNS_SHOWN = 4


@project_page(tab="leaderboard")
def board(request: ProjectRequest) -> HttpResponse:
    project, form = request.project, BoardForm(request.GET)
    if not form.is_valid():
        raise Http404
    name, by, problem = form.cleaned_data["judge"], form.cleaned_data["by"], None
    try:
        judge = find_judge(project, name) if name else None
    except Problem as error:  # a shared address may outlive its judge
        if "download" in request.GET:
            raise Http404 from None
        judge, problem = None, error.cause(_)
    found = leaderboard.current(project, judge, by)
    figures = found.figures
    if "download" in request.GET and (found.outdated or not figures):  # a file could not say so
        figures = leaderboard.settled(project, Progress(), judge, by)
    context = _context(found) | {"judges": project.judges.all(), "judge": judge, "by": by, "problem": problem}
    if not figures:
        return page(request, "ranking/leaderboard.html", context)

    def address_of(pair: Pair) -> str:
        query = urlencode({"a": pair["a"], "b": pair["b"]})
        return f"{reverse('ranking:side-by-side', args=[project.slug])}?{query}"

    scores = {each["name"]: each["score"] for each in figures["systems"]}
    context |= {
        "chart": interval_chart(scores, _("Mean score")),
        "warnings": leaderboard.sentences(figures["warnings"]),
        "notes": leaderboard.sentences(figures["notes"]),
    }
    made = tables.board_tables(figures, address_of)
    return page_with_tables(request, "ranking/leaderboard.html", context, made)


@project_page(tab="leaderboard")
def side_by_side(request: ProjectRequest) -> HttpResponse:
    found, form = leaderboard.current(request.project), PairForm(request.GET)
    context = _context(found)
    if found.figures and form.is_valid():
        try:
            pair, detail = planner.find_pair(found.figures, **form.cleaned_data)
        except Problem as problem:
            context["problem"] = problem.cause(_)
        else:
            names, widest = [pair["a"], pair["b"]], detail["widest"]
            if form.cleaned_data["a"] == pair["b"] or form.cleaned_data["b"] == pair["a"]:
                names, widest = names[::-1], widest[::-1]
            rows = list(_contexts(request.project, widest[0], names))
            context |= {"pair": pair, "a": names[0], "b": names[1], "rows": rows}
    return page(request, "ranking/side_by_side.html", context)


@project_page(tab="planner")
def plan(request: ProjectRequest) -> HttpResponse:
    found = leaderboard.current(request.project)
    context, made = _context(found), []
    if found.figures and found.figures["pairs"]:
        best = found.figures["pairs"][0]
        usual = {name: field.initial for name, field in PlanForm.base_fields.items()}
        form = context["form"] = PlanForm(usual | {"a": best["a"], "b": best["b"]} | request.GET.dict())
        _offer(form, found.figures)
        if form.is_valid():
            try:
                context["plan"] = planner.plan(request.project, found.figures, **form.cleaned_data)
                made.append(tables.plan_table(context["plan"]))
            except Problem as problem:
                context["problem"] = problem.cause(_)
    return page_with_tables(request, "ranking/planner.html", context, made)


def _context(found: Current) -> dict[str, Any]:
    return {"board": found.figures, "busy": found.busy, "outdated": found.outdated}


def _offer(form: PairForm, board: Board) -> None:
    for name in ("a", "b"):
        form.fields[name].widget.choices = [(each["name"], each["name"]) for each in board["systems"]]


class _Reply(TypedDict):
    system: str
    text: str
    score: float
    votes: list[tuple[str, str]]


class _Context(TypedDict):
    item: Item
    turns: list[Turn]
    replies: list[_Reply]


def _contexts(project: Project, ids: list[int], names: list[str]) -> Iterator[_Context]:
    """Read now, and not stored with the figures, so that masking and withdrawal hold at once."""
    items = project.items.in_bulk(ids)
    for item, judgments, verdict in verdicts_of(project, [items[pk] for pk in ids if pk in items]):
        votes, labels = ballots(judgments), verdict.label["candidates"]
        replies: list[_Reply] = [
            {
                "system": name,
                "text": each["text"],
                "score": labels[each["id"]]["score"],
                "votes": [
                    (grade, SYMBOLS[grade]) for grade in sorted(votes[each["id"]].values(), key=GRADES.index)
                ],
            }
            for name in names
            for each in item.content["candidates"]
            if each.get("system") == name and each["id"] in labels
        ]
        yield {"item": item, "turns": item.content["context"][-TURNS_SHOWN:], "replies": replies}
