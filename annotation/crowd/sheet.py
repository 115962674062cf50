"""The pay sheet as tables, for a spreadsheet."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.crowd.codes import Finding, Outcome
from annotation.crowd.models import Campaign
from annotation.crowd.settling import Action, Line, submissions
from annotation.files.sheets import Cell

FINDINGS = {
    Finding.MATCHED: _("Matched"),
    Finding.REUSED: _("Reused code"),
    Finding.REFUSED: _("Closed unpaid"),
    Finding.UNKNOWN: _("Unknown code"),
    Finding.UNATTRIBUTED: _("Right code, unknown worker"),
    Finding.NOT_HANDED_IN: _("No code handed in"),
}
OUTCOMES = {
    Outcome.FINISHED: _("Finished the work"),
    Outcome.UNFINISHED: _("Did a part"),
    Outcome.FAILED: _("Failed the checks"),
    Outcome.NO_WORK: _("Did no item"),
}
ACTIONS = {
    Action.APPROVE: _("Approve"),
    Action.BONUS_ONLY: _("Bonus only"),
    Action.ASK: _("Ask whose code it is"),
    Action.DECLINE: _("Do not approve"),
    Action.NONE: _("Nothing to approve"),
}


def as_table(campaign: Campaign, sheet: Sequence[Line]) -> Iterator[list[Cell]]:
    yield [
        *[gettext("Handed in"), gettext("Finding"), gettext("Crowd worker"), gettext("Platform id")],
        *[gettext("Code"), gettext("State"), gettext("Items"), gettext("Gold judgments")],
        *[
            gettext("Gold accuracy"),
            gettext("Median seconds"),
            gettext("Minutes"),
            gettext("Consent version"),
        ],
        *[gettext("Pay") + f" ({campaign.currency})", gettext("Hourly pay"), gettext("Outcome")],
    ]
    for line in sheet:
        row: list[Cell] = [" | ".join(line.match.cells), str(FINDINGS[line.match.finding])]
        if account := line.account:
            taking_part = account.participation
            member, accuracy, pace = taking_part.worker.member, account.marks.accuracy, account.pace
            row += [member.name, taking_part.platform_id, account.code]
            row += [gettext("Rejected") if member.rejected else member.get_standing_display()]
            row += [account.items, account.marks.judged, accuracy and round(accuracy, 3)]
            row += [pace and round(pace, 1), round(account.seconds / 60, 1), taking_part.consent_version]
            row += [
                float(line.pay) or 0,
                round(float(account.hourly or 0), 2),
                str(OUTCOMES[account.outcome]),
            ]
        yield row


def per_submission(campaign: Campaign, sheet: Sequence[Line]) -> Iterator[list[Cell]]:
    amounts = [gettext("Earned"), gettext("Reward"), gettext("Bonus"), gettext("Partial payment")]
    yield [
        *[gettext("Platform id"), gettext("Code"), gettext("Status on the platform"), gettext("Finding")],
        *[gettext("Outcome"), gettext("Items"), gettext("On the platform")],
        *(f"{amount} ({campaign.currency})" for amount in amounts),
    ]
    for line in submissions(sheet):
        entry, account = line.match.entry, line.account if line.match.stands_for_holder else None
        yield [
            *[entry.name or line.platform_id, entry.code, entry.status, str(FINDINGS[line.match.finding])],
            str(OUTCOMES[account.outcome]) if account else "",
            account.items if account else 0,
            str(ACTIONS[line.action]),
            *map(float, [account.pay if account else 0, line.reward, line.bonus, line.partial]),
        ]
