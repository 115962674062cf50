"""Setting a campaign up, and opening and pausing it."""

from math import ceil
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.crowd.models import Campaign
from annotation.domain.problems import Problem
from annotation.projects.models import Privacy, Project
from annotation.quality.gilding import judgments_in
from annotation.work.models import Use

_STATE = {"id", "key", "is_open", "launched_at", "collected", "created_at"}


@transaction.atomic
def save(campaign: Campaign) -> None:
    campaign.project.lock()
    before = Campaign.objects.filter(pk=campaign.pk).first()
    if before is None:
        return campaign.save()
    campaign.consent_version = before.consent_version + (campaign.consent_text != before.consent_text)
    campaign.save(update_fields={field.name for field in Campaign._meta.concrete_fields} - _STATE)


def set_open(campaign: Campaign, is_open: bool) -> None:
    if is_open and campaign.has_expired:
        raise Problem("The last day has passed. Set a later one first.")
    campaign.is_open = is_open
    campaign.launched_at = campaign.launched_at or (timezone.now() if is_open else None)
    campaign.save(update_fields=["is_open", "launched_at"])


def held_back(project: Project) -> int:
    """The items that no worker gets until a researcher has looked at their personal details."""
    return project.items.filter(privacy=Privacy.SUSPECT).count()


def items_after_entrance(campaign: Campaign) -> int:
    entrance = campaign.project.gold.filter(use__in=[Use.PRACTICE, Use.TEST], item__withdrawn=False)
    return max(0, campaign.items_per_worker - entrance.count())


class Exposure(NamedTuple):
    items: float
    judgments: float


def hidden_per_worker(campaign: Campaign) -> Exposure:
    """The hidden gold that a worker who does all their items can expect."""
    project, work = campaign.project, items_after_entrance(campaign)
    rules, judgments = project.gold_rules, judgments_in(project, Use.HIDDEN)
    if not judgments:
        return Exposure(0, 0)
    pool = project.gold.filter(use=Use.HIDDEN, item__withdrawn=False).count()
    until_judged = min(ceil(rules.min_judgments * pool / judgments), work * rules.share_at(0) / 100)
    items = min(pool, max(until_judged, work * rules.share / 100))
    return Exposure(items, items * judgments / pool)


def warnings(campaign: Campaign) -> list[str]:
    """What would waste the money."""
    project = campaign.project
    found = project.kind.warnings(project) + gold_warnings(
        project, int(hidden_per_worker(campaign).judgments)
    )
    if not project.guideline.strip():
        found.append(_("The project has no guideline for the workers to follow."))
    if not items_after_entrance(campaign):
        found.append(_("Practice and the test would take up all of a worker's items."))
    return found


def gold_warnings(project: Project, hidden_judgments: int | None = None) -> list[str]:
    needed = project.gold_rules.min_judgments
    found = []
    if 0 < (count := judgments_in(project, Use.TEST)) < needed:
        warning = _("The test makes {count} judgments, and no one fails on fewer than {needed}.")
        found.append(warning.format(count=count, needed=needed))
    count = judgments_in(project, Use.HIDDEN) if hidden_judgments is None else hidden_judgments
    if count < needed:
        warning = _(
            "Hidden gold makes about {count} judgments a person, and no one is paused on fewer than {needed}."
        )
        found.append(warning.format(count=count, needed=needed))
    return found
