"""The reasons for △ and × in the API."""

from django.http import Http404

from annotation.api.bodies import Body
from annotation.api.operations import Call, operation, resource
from annotation.api.replies import Reply
from annotation.projects.models import Project
from ranking.systems import reasons
from ranking.systems.reason_counts import Counts, count_reasons


class Reason(Reply):
    id: str
    """What a vote stores, and an export has."""
    name: str
    description: str
    is_offered: bool


class Reasons(Reply):
    ask: bool
    reasons: list[Reason]


class WantedReason(Body):
    """Give the `id` of one that is there, to keep its votes under another name."""

    id: str | None = None
    name: str | None = None
    description: str | None = None


class ReasonChanges(Body):
    """`reasons` replaces those that are offered."""

    ask: bool | None = None
    reasons: list[WantedReason] | None = None


class ReasonCount(Reply):
    id: str
    name: str
    votes: int
    by_system: dict[str, int]
    alpha: float | None
    """Krippendorff's α of this reason against all the others."""


class ReasonsOfSystem(Reply):
    name: str
    with_reason: int
    without_reason: int


class ReasonCounts(Reply):
    reasons: list[ReasonCount]
    systems: list[ReasonsOfSystem]
    compared: int
    """The replies for which two or more people gave a reason. Agreement is over these."""
    alpha_nominal: float | None
    fleiss_kappa: float | None


def _project(call: Call) -> Project:
    if call.project.kind_name != "ranking":
        raise Http404
    return call.project


def _shown(project: Project) -> dict[str, object]:
    return {"ask": project.rules.ask_reasons, "reasons": reasons.all_reasons(project)}


@operation(Reasons)
def show(call: Call) -> dict[str, object]:
    """Whether annotators are asked why a reply got △ or ×, and the reasons that they choose from."""
    return _shown(_project(call))


@operation(Reasons)
def change(call: Call, body: ReasonChanges) -> dict[str, object]:
    """Switch the question on or off, or replace the list. A reason that is left out keeps its votes."""
    wanted: list | None = body.reasons and [each.model_dump(exclude_none=True) for each in body.reasons]
    reasons.save(_project(call), wanted, body.ask, call.user)
    return _shown(call.project)


@operation(ReasonCounts)
def counts(call: Call) -> Counts:
    """How often each reason was given, by system, and how far people agree."""
    return count_reasons(_project(call))


urlpatterns = [
    resource("projects/<str:slug>/reasons/", "reasons", get=show, patch=change),
    resource("projects/<str:slug>/reasons/counts/", "reason-counts", get=counts),
]
