"""Editing an answer. It comes in an assignment's shape, so the labelling screens serve here too."""

from django.shortcuts import get_object_or_404
from rest_framework.decorators import api_view
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.models import User
from annotation.api.bodies import Submission, read_body
from annotation.core.problems import located
from annotation.corrections import deciding
from annotation.forms.editing import editing
from annotation.kinds.records import Answer
from annotation.projects.members import member_or_404
from annotation.projects.models import Item, Member, Role, covers
from annotation.quality import reviewing
from annotation.quality.revisions import final_revision, require_current


@api_view(["GET"])
def answer_to_edit(request: Request, slug: str, pk: int) -> Response:
    return _show(pk, *_answer(_reviewer(request, slug), pk))


@api_view(["POST"])
def decide(request: Request, slug: str, pk: int) -> Response:
    reviewer = _reviewer(request, slug)
    with editing(reviewer.project):
        return _decide(request, *_answer(reviewer, pk))


@api_view(["GET"])
def label_to_edit(request: Request, slug: str, pk: int) -> Response:
    return _show(pk, *_final_label(_reviewer(request, slug), pk))


@api_view(["POST"])
def edit_label(request: Request, slug: str, pk: int) -> Response:
    reviewer = _reviewer(request, slug)
    with editing(reviewer.project):
        return _decide(request, *_final_label(reviewer, pk))


def _show(pk: int, reviewer: Member, item: Item, stored: Answer) -> Response:
    kind = reviewer.project.kind
    layout = kind.lay_out_again(item.content, stored)
    shown = {"id": item.envelope["id"], **kind.present(reviewer.project, item.content, layout)}
    answer = kind.present_answer(layout, stored)
    return Response({"assignment": pk, "item": shown, "answer": answer, "revision": final_revision(item)})


def _decide(request: Request, reviewer: Member, item: Item, stored: Answer) -> Response:
    """The item and `stored` were read under the project's lock. `AnswersInTurn` has received the body."""
    project, sent = reviewer.project, read_body(request, Submission)
    layout = project.kind.lay_out_again(item.content, stored)
    require_current(item, layout, sent.revision)
    with located(field="answer"):
        edited = project.kind.clean_answer(project, item.content, layout, sent.answer)
    deciding.decide(item, reviewer, edited)
    return Response({"next": None})


def _reviewer(request: Request, slug: str) -> Member:
    assert isinstance(request.user, User)
    reviewer = member_or_404(request.user, slug)
    if not covers(reviewer.role, Role.REVIEWER):
        raise PermissionDenied
    return reviewer


def _answer(reviewer: Member, pk: int) -> tuple[Member, Item, Answer]:
    """As it is now, since an edit of the text moves its spans in a newer revision."""
    assignment = get_object_or_404(reviewing.counted_answers(reviewer.project), pk=pk).assignment
    return reviewer, assignment.item, assignment.answers.latest("pk").value


def _final_label(reviewer: Member, item_id: int) -> tuple[Member, Item, Answer]:
    project = reviewer.project
    item = get_object_or_404(project.items, pk=item_id, decision__isnull=False)
    return reviewer, item, project.kind.as_answer(item.decision.value, project.rules)
