"""The leaderboard and the planner in the API."""

from django.http import Http404

from annotation.api.bodies import Query
from annotation.api.figures import Computed
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, operation, resource
from annotation.api.replies import Reply
from annotation.core import Json
from annotation.core.problems import located
from annotation.projects.models import Project
from annotation.stats.significance import Estimate
from ranking.judges.reading import find_judge
from ranking.systems import leaderboard, planner
from ranking.systems.forms import BoardForm, PlanForm


class SystemFigures(Reply):
    name: str
    replies: int
    """Those that the figures speak of: the labelled ones, or with a judge all of them."""
    labelled: int
    written: int
    votes: int
    dialogues: int
    score: Estimate
    circle: Estimate
    triangle: Estimate
    cross: Estimate
    judge_saving: float | None
    """The share of the score's variance that the judge removed."""


class SystemPair(Reply):
    a: str
    b: str
    paired: bool
    """If no context has a labelled reply of both, the two means are compared instead."""
    contexts: int
    dialogues: int
    difference: Estimate
    """`a` less `b`."""
    p: float | None
    """Corrected for the number of pairs."""
    p_uncorrected: float | None


class SystemSlice(Reply):
    value: str | None
    systems: list[SystemFigures]


class LeaderboardFigures(Reply):
    systems: list[SystemFigures]
    """Best first."""
    pairs: list[SystemPair]
    judge: str | None
    """Whose model-labelled grades are combined with people's votes."""
    by: str | None
    slices: list[SystemSlice]
    fields: list[str]
    """What `by` may be."""
    scale: list[float]
    """The least and the greatest score."""
    contexts: int
    dialogues: int
    people: int
    finals: int
    warnings: list[str]
    notes: list[str]


class Leaderboard(Computed):
    figures: LeaderboardFigures | None


class StudyDesign(Reply):
    votes_per_reply: float
    dialogues: int
    contexts: int
    votes: int
    """On the two systems' replies."""
    answers: int
    """One person's grades for one context, which is what is paid for."""
    cost: float | None


class PlanFigures(Reply):
    a: str
    b: str
    difference: float
    power: int
    pairs: int
    pay: float | None
    pilot_dialogues: int
    designs: list[StudyDesign]


class StudyPlan(Computed):
    figures: PlanFigures | None


@fields_of(BoardForm)
class BoardQuery(FormBody, Query):
    pass


@fields_of(PlanForm)
class PlanQuery(FormBody, Query):
    """By default, for the two best systems."""


@operation(Leaderboard)
def board(call: Call, query: BoardQuery) -> Json:
    """The leaderboard: each system's mean score and shares, and a test of every two."""
    project, asked = _ranking(call), query.fill(BoardForm()).cleaned_data
    with located(field="judge"):
        judge = find_judge(project, asked["judge"]) if asked["judge"] else None
    found = leaderboard.current(project, judge, asked["by"])
    return found._asdict() | {"figures": found.figures and leaderboard.public(found.figures)}


@operation(StudyPlan)
def plan(call: Call, query: PlanQuery) -> Json:
    """The votes and the cost that it takes to tell two systems apart, by their votes so far."""
    project, asked = _ranking(call), query.fill(PlanForm()).cleaned_data
    found = leaderboard.current(project)
    return found._asdict() | {"figures": found.figures and planner.plan(project, found.figures, **asked)}


def _ranking(call: Call) -> Project:
    if call.project.kind_name != "ranking":
        raise Http404
    return call.project


urlpatterns = [
    resource("projects/<str:slug>/systems/", "systems", get=board),
    resource("projects/<str:slug>/systems/plan/", "plan", get=plan),
]
