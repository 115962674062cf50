"""Mending an answer. It comes in an assignment's shape, so the labelling screens serve here too."""

from django.shortcuts import get_object_or_404
from rest_framework.decorators import api_view
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.models import User
from annotation.domain import Json
from annotation.domain.problems import located
from annotation.projects.models import Item, Member, Role, covers
from annotation.quality import reviewing
from annotation.web.access import member_or_404
from annotation.web.api.bodies import Submission, read_body


@api_view(["GET"])
def answer_to_mend(request: Request, slug: str, pk: int) -> Response:
    reviewer, item, stored = _load(request, slug, pk)
    kind = reviewer.project.kind
    layout = kind.lay_out_again(item.content, stored)
    shown = {"id": item.key, **kind.present(reviewer.project, item.content, layout)}
    return Response({"assignment": pk, "item": shown, "answer": kind.present_answer(layout, stored)})


@api_view(["POST"])
def decide(request: Request, slug: str, pk: int) -> Response:
    reviewer, item, stored = _load(request, slug, pk)
    kind, sent = reviewer.project.kind, read_body(request, Submission).answer
    with located(field="answer"):
        mended = kind.clean_answer(
            reviewer.project, item.content, kind.lay_out_again(item.content, stored), sent
        )
    reviewing.decide(item, reviewer, mended)
    return Response({"next": None})


def _load(request: Request, slug: str, pk: int) -> tuple[Member, Item, Json]:
    assert isinstance(request.user, User)
    reviewer = member_or_404(request.user, slug)
    if not covers(reviewer.role, Role.REVIEWER):
        raise PermissionDenied
    answer = get_object_or_404(reviewing.counted_answers(reviewer.project), pk=pk)
    return reviewer, answer.assignment.item, answer.value
