"""The pay sheet as a table, for a spreadsheet."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.crowd.models import Campaign
from annotation.crowd.paying import Account
from annotation.domain.codes import Finding, Match
from annotation.domain.sheets import Cell

FINDINGS = {
    Finding.HEADING: _("Taken for the heading"),
    Finding.MATCHED: _("Matched"),
    Finding.REUSED: _("Reused code"),
    Finding.UNKNOWN: _("Unknown code"),
    Finding.UNATTRIBUTED: _("Right code, unknown worker"),
    Finding.NOT_HANDED_IN: _("No code handed in"),
}


def as_table(campaign: Campaign, sheet: Sequence[tuple[Match, Account | None]]) -> Iterator[list[Cell]]:
    yield [
        *[
            gettext("Handed in"),
            gettext("Finding"),
            gettext("Crowd worker"),
            gettext("Platform id"),
            gettext("Code"),
        ],
        *[gettext("State"), gettext("Items"), gettext("Gold judgments"), gettext("Gold accuracy")],
        *[gettext("Median seconds"), gettext("Minutes"), gettext("Consent version")],
        f"{gettext('Pay')} ({campaign.currency})",
        gettext("Hourly pay"),
    ]
    for match, account in sheet:
        row: list[Cell] = [" | ".join(match.cells), str(FINDINGS[match.finding])]
        if account:
            taking_part = account.participation
            member, accuracy, pace = taking_part.worker.member, account.marks.accuracy, account.pace
            row += [member.name, taking_part.worker.platform_id, taking_part.code]
            row += [gettext("Rejected") if member.rejected else member.get_standing_display()]
            row += [
                account.items,
                account.marks.judged,
                accuracy and round(accuracy, 3),
                pace and round(pace, 1),
            ]
            row += [round(account.seconds / 60, 1), taking_part.consent_version]
            row += [
                float(account.pay) if match.is_paid else 0,
                round(float(account.hourly or 0), 2),
            ]
        yield row
