"""One member's labelling as the screens see it, whether they were invited or hired from a crowd."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.http import Http404
from django.urls import reverse

from annotation.core import Json
from annotation.core.problems import located
from annotation.core.splits import TRAIN
from annotation.crowd import working
from annotation.crowd.models import Participation
from annotation.projects.models import Item, Member, Privacy
from annotation.work import gold, labelling, queue, screens
from annotation.work.models import Assignment, Gold, SeatState, Use
from annotation.work.turns import MustWait, patiently, turn


class Desk:
    def __init__(
        self, member: Member, campaign: str = "", own: Assignment | None = None, may_be_hired: bool = True
    ) -> None:
        """`campaign` is the key of the one whose page asks. Without it, the one that holds `own` pays."""
        self.member, self._campaign, self._own, self._may_be_hired = member, campaign, own, may_be_hired

    @cached_property
    def participation(self) -> Participation | None:
        taken_part = working.participations_of(self.member) if self._may_be_hired else []
        named = [each for each in taken_part if self._campaign in ("", each.campaign.key)]
        if taken_part and not named:
            raise Http404
        own = self._own
        found = min(named, key=lambda each: bool(own and own.pk != each.held_id), default=None)
        self._campaign, self._may_be_hired = found.campaign.key if found else "", bool(found)
        return found

    def _participation_now(self) -> Participation | None:
        """Once the turn has begun: another tab or a researcher may have changed it."""
        vars(self).pop("participation", None)
        return self.participation

    def claim(self) -> Assignment | None:
        return patiently(self.member, lambda: self._claim(self._participation_now()))

    def _claim(self, participation: Participation | None) -> Assignment | None:
        return working.claim(participation) if participation else labelling.claim(self.member)

    def answer(
        self, own: Assignment, request_id: UUID, sent: object, now: datetime, revision: int | None = None
    ) -> Assignment | None:
        """Gives the next lease. One commit, and so one wait for the disk, usually serves for both."""
        with turn(self.member, own):
            with located(field="answer"):
                if participation := self._participation_now():
                    working.answer(participation, own, request_id, sent, now, revision)
                else:
                    labelling.answer(self.member, own, request_id, sent, now, revision)
            with suppress(MustWait):
                return self._claim(participation)
        return self.claim()

    def skip(self, own: Assignment) -> None:
        (working.skip if self.participation else labelling.skip)(self.member, own)

    def may_see(self, item: Item) -> bool:
        return not item.withdrawn and not (self.participation and item.privacy == Privacy.SUSPECT)

    def offer(self, lease: Assignment | None) -> Json:
        """The reply to a claim."""
        reply = self.present(lease) if lease else {"assignment": None, **self._why_not()}
        if self.participation:
            reply["remaining"] = working.remaining(self.participation)
        return reply

    def present(self, own: Assignment) -> Json:
        assert own.layout is not None
        project = self.member.project
        screens.note_shown(own)
        shown = project.kind.present(project, own.item.content, own.layout)
        key, parts = own.item.envelope["id"], project.kind.parts
        # An imported id may be personal, tell that the item is gold, or name the system that wrote it.
        if self.participation or (parts and parts.gives_away(key, own.item.content)):
            key = str(own.pk)
        reply = {"assignment": own.pk, "item": {"id": key, **shown}}
        if own.saw_suggestion and own.suggestion and own.item.split == TRAIN:  # it may have moved since
            reply["suggestion"] = project.kind.present_answer(own.layout, own.suggestion)
        if own.gold_use in (Use.PRACTICE, Use.TEST):
            reply["stage"] = own.gold_use
        return reply

    def feedback(self, own: Assignment) -> Json:
        """Only practice tells what was expected."""
        known = (
            own.gold_use == Use.PRACTICE and Gold.objects.filter(item=own.item_id, use=Use.PRACTICE).first()
        )
        if not known:
            return {}
        checks = gold.checks_of(self.member.project, own)
        return {
            "feedback": {"checks": [check._asdict() for check in checks], "explanation": known.explanation}
        }

    def _why_not(self) -> Json:
        member, participation = self.member, self.participation
        is_stopped = working.stop_of(participation) if participation else working.is_stopped(member)
        # Open too: a seat may have come free since the claim.
        may_free_up = (
            not is_stopped
            and queue.seats_for(member, bool(participation), SeatState.LEASED, SeatState.OPEN).exists()
        )
        why: Json = {"reason": "all_reserved" if may_free_up else "finished"}
        if participation:
            why["end"] = reverse("crowd-end", args=[participation.campaign.key])
        elif member.standing in labelling.STOPPED:
            why["stopped"] = member.standing
        return why
