"""Setting a campaign up, and opening and pausing it."""

from math import ceil
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.core.problems import Problem
from annotation.core.text import normalise
from annotation.crowd.models import CODE_FIELDS, Campaign
from annotation.projects.models import Privacy, Project
from annotation.quality.gold_items import judgments_in
from annotation.quality.gold_reach import blind_spots, gold_for_workers
from annotation.work.models import Use

_STATE = {"id", "project", "key", "is_open", "launched_at", "promised", "collected", "created_at"}


@transaction.atomic
def save(campaign: Campaign) -> None:
    """A stored campaign must have been read under the project's lock, or another's change could be undone."""
    _check(campaign)
    campaign.project.lock()
    before = Campaign.objects.filter(pk=campaign.pk).first()
    if before is None:
        return campaign.save()
    campaign.consent_version = before.consent_version + (campaign.consent_text != before.consent_text)
    settings = {field.name for field in Campaign._meta.concrete_fields} - _STATE
    campaign.save(
        update_fields=[name for name in settings if getattr(campaign, name) != getattr(before, name)]
    )


def _check(campaign: Campaign) -> None:
    if campaign.budget < campaign.rate:
        raise Problem("The budget does not pay for one item.").at(field="budget")
    seen = set()
    for outcome, code in campaign.fixed_codes.items():
        if normalise(code) in seen:
            raise Problem("Each outcome needs a code of its own.").at(field=CODE_FIELDS[outcome])
        seen.add(normalise(code))


@transaction.atomic
def set_open(campaign: Campaign, is_open: bool) -> None:
    campaign.project.lock(campaign)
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
    pool = judgments and gold_for_workers(project, Use.HIDDEN).count()
    if not pool:
        return Exposure(0, 0)
    until_judged = min(ceil(rules.min_judgments * pool / judgments), work * rules.share_at(0) / 100)
    items = min(pool, max(until_judged, work * rules.share / 100))
    return Exposure(items, items * judgments / pool)


def warnings(campaign: Campaign) -> list[str]:
    """What would waste the money."""
    project = campaign.project
    found = project.kind.warnings(project) + gold_warnings(project, hidden_per_worker(campaign))
    if not project.guideline.strip():
        found.append(_("The project has no guideline for the workers to follow."))
    if not items_after_entrance(campaign):
        found.append(_("Practice and the test would take up all of a worker's items."))
    return found


def gold_warnings(project: Project, hidden: Exposure | None = None) -> list[str]:
    needed = project.gold_rules.min_judgments
    found = []
    if 0 < (count := judgments_in(project, Use.TEST)) < needed:
        warning = _(
            "The qualification test checks only {count} judgments. No one can fail it, since that "
            "takes at least {needed}."
        )
        found.append(warning.format(count=count, needed=needed))
    count = judgments_in(project, Use.HIDDEN) if hidden is None else int(hidden.judgments)
    if count < needed:
        warning = _(
            "Hidden gold checks only about {count} judgments a person. No one can be paused, since "
            "that takes at least {needed}."
        )
        found.append(warning.format(count=count, needed=needed))
    return found + (blind_spots(project) if hidden is None else blind_spots(project, hidden.items))
