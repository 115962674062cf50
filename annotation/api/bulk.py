"""Bulk actions."""

from pydantic import Field

from annotation.api.changes import ChangeSerializer
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, operation
from annotation.api.replies import Reply
from annotation.bulk import planning
from annotation.bulk.base import action_for, all_actions
from annotation.changes.models import Change
from annotation.core import Json
from annotation.core.problems import located
from annotation.forms.bulk import BulkForm
from annotation.projects.models import Role
from annotation.quality.filtering import ItemFilter
from annotation.results.changes import contrasts


@fields_of(BulkForm, optional=True)
class BulkRequest(FormBody):
    """Give only the values that the action asks for."""

    action: str = Field(json_schema_extra=lambda schema: schema.update(enum=list(all_actions())))
    filter: str
    """A query string of the item list, or empty for all items. With `ids`, the items count as ticked."""


class ConfirmedRequest(BulkRequest):
    token: str | None = None
    """From the preview. With it, nothing is done if other items would change by now."""


class Sampled(Reply):
    item: int
    text: str
    before: list[str]
    after: list[str]


class PassedOver(Reply):
    reason: str
    count: int


class BulkPreview(Reply):
    found: int
    """By the filter."""
    count: int
    """The items that would change. A move takes the rest of each group along."""
    unchanged: list[PassedOver]
    sample: list[Sampled]
    token: str


@operation(BulkPreview, Role.REVIEWER)
def preview(call: Call, body: BulkRequest) -> Json:
    """What a bulk action would change. Nothing is changed."""
    planned = _plan(call, body)
    return {
        "found": planned.found,
        "count": len(planned.items),
        "unchanged": [{"reason": reason, "count": count} for reason, count in planned.passed.most_common()],
        "sample": [
            {"item": item.pk, "text": item.title, "before": before, "after": after}
            for item, before, after in contrasts(call.project, planned.sample())
        ],
        "token": planned.token,
    }


@operation(ChangeSerializer, Role.REVIEWER, status=201)
def act(call: Call, body: ConfirmedRequest) -> Change:
    """Do a bulk action. A large one goes on after the reply, until its change has `finished_at`."""
    return planning.carry_out(_plan(call, body), body.token)


def _plan(call: Call, body: BulkRequest) -> planning.Plan:
    with located(field="action"):
        action = action_for(call.member, body.action)
    with located(field="filter"):
        chosen = ItemFilter.parse(body.filter)
    return planning.plan(call.member, action, chosen, body.fill(BulkForm(call.project, action)).values)
