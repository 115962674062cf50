"""The endpoints behind the labelling screens. A reply never holds anyone else's work."""

from typing import Any

from csp.decorators import csp_exempt
from django.db.models import QuerySet
from django.http import Http404
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.models import User
from annotation.api.bodies import Comment, Submission, read_body
from annotation.api.turns import RECEIVED_AT
from annotation.core.text import whole_number
from annotation.crowd.desk import Desk
from annotation.db.prepared import prepared
from annotation.projects.members import DELETED_MARK, member_or_404
from annotation.projects.models import Member
from annotation.quality import reviewing
from annotation.work.models import Assignment, SeatState
from annotation.work.revisions import saved_answer


@api_view(["POST"])
def work(request: Request, slug: str) -> Response:
    assert isinstance(request.user, User)
    desk = _desk(request, member_or_404(request.user, slug))
    return Response(desk.offer(desk.claim()))


@api_view(["GET"])
def assignment(request: Request, pk: int) -> Response:
    member, own = _own(request, pk)
    desk = _desk(request, member, own)
    if not desk.may_see(own.item):
        raise Http404
    # Neither gold nor what became of an answer may show.
    state = SeatState.SUBMITTED if own.state in (SeatState.CHECKED, SeatState.REJECTED) else own.state
    return Response({**desk.present(own), "state": state, **saved_answer(own)})


# JSON in reply to a POST is never a page, and the policy is built anew for each reply.
@csp_exempt()  # type: ignore[arg-type]
@api_view(["POST"])
def answer(request: Request, pk: int) -> Response:
    desk, own = _desk_for_turn(request, pk)
    sent = read_body(request, Submission)
    following = desk.answer(own, sent.request_id, sent.answer, request.META[RECEIVED_AT], sent.revision)
    return Response({"next": desk.offer(following), **desk.feedback(own)})


@api_view(["POST"])
def skip(request: Request, pk: int) -> Response:
    member, own = _own(request, pk)
    desk = _desk(request, member, own)
    desk.skip(own)
    return Response({"next": desk.offer(desk.claim())})


@api_view(["POST"])
def flag(request: Request, pk: int) -> Response:
    member, own = _own(request, pk)
    reviewing.flag(own.item, member, read_body(request, Comment).comment)
    return Response({"flagged": True})


def _desk(request: Request, member: Member, own: Assignment | None = None) -> Desk:
    return Desk(member, request.GET.get("campaign", ""), own)


def _assignment_of(user: Any, pk: Any) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(pk=pk, member__user=user, member__active=True)
    return own.exclude(member__project__slug__startswith=DELETED_MARK)


@prepared
def _whole(user: Any, pk: Any) -> QuerySet[Assignment]:
    return _assignment_of(user, pk).select_related("member__project", "item")


@prepared
def _ids(user: Any, pk: Any) -> QuerySet[Assignment, Any]:
    return _assignment_of(user, pk).values_list("project", "member", "item", "member__worker")


def _own(request: Request, pk: int) -> tuple[Member, Assignment]:
    for own in _whole(request.user.pk, whole_number(str(pk))):
        assert own.member
        own.project = own.item.project = own.member.project
        return own.member, own
    raise Http404


def _desk_for_turn(request: Request, pk: int) -> tuple[Desk, Assignment]:
    """With ids alone, since the turn reads the rows once it has their locks."""
    for project, member, item, worker in _ids(request.user.pk, whole_number(str(pk))):
        own, campaign = Assignment(pk=pk, item_id=item), request.GET.get("campaign", "")
        return Desk(Member(pk=member, project_id=project), campaign, own, may_be_hired=bool(worker)), own
    raise Http404
