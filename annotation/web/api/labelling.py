"""The endpoints behind the labelling screens. A reply never holds anyone else's work."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.models import User
from annotation.domain import Json
from annotation.domain.problems import located
from annotation.domain.shapes import Shape, Text
from annotation.projects.models import Member
from annotation.quality import reviewing
from annotation.web.access import member_or_404
from annotation.web.api.bodies import Submission, read_body
from annotation.work import labelling
from annotation.work.models import Assignment, Seat


class _Flag(Shape):
    comment: Text


@api_view(["POST"])
def work(request: Request, slug: str) -> Response:
    assert isinstance(request.user, User)
    member = member_or_404(request.user, slug)
    return Response(_next(member, labelling.claim(member)))


@api_view(["GET"])
def assignment(request: Request, pk: int) -> Response:
    member, own = _own(request, pk)
    assert own.layout is not None
    latest = own.answers.last()
    given = latest and member.project.kind.present_answer(own.layout, latest.value)
    return Response(_present(member, own) | {"state": own.state, "answer": given})


@api_view(["POST"])
def answer(request: Request, pk: int) -> Response:
    member, own = _own(request, pk)
    received_at = timezone.now()
    submission = read_body(request, Submission)
    with transaction.atomic():  # one commit, and so one wait for the disk, for the answer and the next lease
        with located(field="answer"):
            labelling.answer(member, own, submission.request_id, submission.answer, received_at)
        following = labelling.claim(member)
    return Response({"next": _next(member, following)})


@api_view(["POST"])
def skip(request: Request, pk: int) -> Response:
    member, own = _own(request, pk)
    labelling.skip(member, own)
    return Response({"next": _next(member, labelling.claim(member))})


@api_view(["POST"])
def flag(request: Request, pk: int) -> Response:
    member, own = _own(request, pk)
    reviewing.flag(own.item, member, read_body(request, _Flag).comment)
    return Response({"flagged": True})


def _own(request: Request, pk: int) -> tuple[Member, Assignment]:
    assignments = Assignment.objects.select_related("member__project", "item")
    own = get_object_or_404(assignments, pk=pk, member__user=request.user, member__active=True)
    assert own.member
    return own.member, own


def _next(member: Member, lease: Assignment | None) -> Json:
    if lease:
        return _present(member, lease)
    # Open too: a seat may have come free since the claim.
    may_free_up = labelling.seats_for(member, False, Seat.LEASED, Seat.OPEN).exists()
    return {"assignment": None, "reason": "all_reserved" if may_free_up else "finished"}


def _present(member: Member, own: Assignment) -> Json:
    assert own.layout is not None
    shown = member.project.kind.present(member.project, own.item.content, own.layout)
    reply = {"assignment": own.pk, "item": {"id": own.item.key, **shown}}
    if own.saw_suggestion and own.suggestion:
        reply["suggestion"] = member.project.kind.present_answer(own.layout, own.suggestion)
    return reply
