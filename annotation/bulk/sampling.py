"""Handing out a random sample of dev or test first, so that the figures on it become exact enough."""

from annotation.assistance.held_out import sample_of
from annotation.assistance.ordering import drawn_priority
from annotation.bulk.actions import NO_SEAT
from annotation.bulk.base import ALREADY, Action, Outcomes
from annotation.bulk.planning import carry_out, plan_for
from annotation.changes.models import Change
from annotation.core.problems import gettext_noop as _
from annotation.corrections import states
from annotation.corrections.states import State
from annotation.projects.models import Member


class QueueSample(Action):
    """The items go in their drawn order, so those that are labelled are a fair sample at any moment."""

    name, caption = "queue-sample", _("Queueing a random sample")

    def outcomes(self, pks: list[int]) -> Outcomes:
        now = {pk: state["priority"] for pk, state in states.read(pks, ["priority"]).items()}
        return {
            pk: NO_SEAT
            if old is None
            else ALREADY
            if old <= drawn_priority(pk)
            else State(priority=drawn_priority(pk))
            for pk, old in now.items()
        }


def queue_sample(member: Member, split: str) -> Change:
    sample = member.project.items.filter(pk__in=sample_of(member.project, split))
    return carry_out(plan_for(member, QueueSample, sample, {"split": split}, is_ticked=False))
