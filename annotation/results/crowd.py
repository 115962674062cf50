"""Campaigns, their workers and gold as tables. Workers go by their pseudonyms: only the pay sheet has ids."""

from collections.abc import Iterable
from decimal import Decimal

from django.db.models import Count
from django.template.defaultfilters import floatformat, truncatechars
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.core.tables import Cell, Row, Table
from annotation.crowd.models import Campaign
from annotation.crowd.paying import Account
from annotation.crowd.sheet import OUTCOMES
from annotation.crowd.working import closed_for
from annotation.projects.models import Project
from annotation.results.cells import count_cell, number_cell
from annotation.results.numbers import clock, percent
from annotation.work.models import Gold


def state_cell(campaign: Campaign) -> Cell:
    if not campaign.launched_at:
        return Cell(_("Not launched"), badge="plain")
    if (closed := closed_for(campaign)) == "campaign_over":
        return Cell(_("Ended"), badge="plain")
    return Cell(_("Paused"), badge="waiting") if closed else Cell(_("Taking workers"), badge="done")


def campaigns_table(project: Project) -> Table:
    rows: list[Row] = [
        [
            Cell(each.name, reverse("campaign", args=[project.slug, each.pk])),
            state_cell(each),
            count_cell(each.workers),
            *map(_money, (each.spent, each.budget)),
            each.currency,
            each.last_day.isoformat(),
        ]
        for each in project.campaigns.annotate(workers=Count("participations")).order_by("-pk")
    ]
    columns = [
        _("Name"),
        _("State"),
        _("Crowd workers"),
        _("Spent"),
        _("Budget"),
        _("Currency"),
        _("Last day"),
    ]
    return Table("campaigns", _("Campaigns"), columns, rows)


def workers_table(campaign: Campaign, accounts: Iterable[Account]) -> Table:
    rows: list[Row] = [
        [
            account.participation.worker.member.name,
            str(OUTCOMES[account.outcome]),
            count_cell(account.items),
            number_cell(account.marks.accuracy, percent),
            number_cell(account.pace, clock),
            *map(_money, (account.pay, account.hourly)),
        ]
        for account in accounts
    ]
    columns = [_("Crowd worker"), _("Outcome"), _("Items"), _("Gold accuracy"), _("Median time")]
    columns += [f"{caption} ({campaign.currency})" for caption in (_("Earned"), _("Hourly pay"))]
    return Table("workers", _("Crowd workers") + f": {campaign.name}", columns, rows)


def gold_table(project: Project, marked: Iterable[Gold], longest: int | None) -> Table:
    """`marked` come from `with_marks`. Texts are cut to `longest` characters."""

    def cut(text: str) -> str:
        return truncatechars(text, longest) if longest else text

    rows: list[Row] = [
        [
            Cell(cut(gold.item.title), f"{reverse('item', args=[project.slug, gold.item_id])}#gold"),
            Cell(gold.get_use_display(), badge="plain"),
            cut(gold.explanation),
            *(count_cell(getattr(gold, name)) for name in ("right", "judged")),
        ]
        for gold in marked
    ]
    return Table(
        "gold", _("Gold"), [_("Text"), _("Use"), _("Explanation"), _("Right"), _("Gold judgments")], rows
    )


def _money(amount: Decimal | None) -> Cell:
    return (
        count_cell(None) if amount is None else Cell(floatformat(amount, "-2g"), numbers={"": float(amount)})
    )
