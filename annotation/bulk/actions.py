"""The bulk actions that every kind of project has."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import cast

from django.db.models import BigIntegerField, QuerySet
from django.db.models.functions import Coalesce

from annotation.bulk.base import ALREADY, Action, Outcomes, Passed, actions_for, changing_of
from annotation.changes.operations import Pass, ids, weighed_ids
from annotation.changes.pace import Keys
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN
from annotation.corrections import states
from annotation.corrections.groups import prompted, unchecked
from annotation.corrections.states import PICKED, State, States
from annotation.projects.models import MAX_OVERLAP, Item, Member, Privacy, Project, Role
from annotation.quality import overlaps
from annotation.quality.models import UNSEEN_SOURCES, Flag
from annotation.quality.open_parts import sending_out
from annotation.quality.verdicts import verdicts_of
from annotation.work.models import Assignment, SeatState
from annotation.work.parts import counted_apart, overlap_of
from annotation.work.seats import answers_so_far

UNSEEN_IN_GROUP = Passed(
    _(
        "They, or others of their group, were labelled by a filter, under Discover or by a model. Such labels"
        " stay in train until you check them, tick the items and set them again."
    )
)
PROMPTED_IN_GROUP = Passed(
    _(
        "An annotator was shown a suggestion for them, or for others of their group. Labels that began from a"
        " suggestion stay in train."
    )
)
LEFT_OUT = Passed(_("They were left out for a personal detail. Bring them back under Personal details."))
NOT_AGREED = Passed(_("They have no agreed or final label yet."))
UNSEEN = Passed(_("They were labelled in bulk or by a model, so no one has checked their label."))
SETTLED = Passed(_("They have a final label, or are gold or withdrawn, so they take no votes."))
AT_MOST = Passed(_("They already go to the largest number of annotators that is allowed."))
NOTHING_MISSING = Passed(_("They have both an intent and slots, or are already waiting for annotators."))
NO_SEAT = Passed(_("They need no more answers."))

_Rule = Callable[[Project, Collection[str]], set[str]]
"""Gives those of some groups that must stay in train."""


def offered(project: Project, member: Member) -> list[tuple[str, str]]:
    """The key and the English title of each action that the member may take."""
    return [(key, action.title) for key, action in actions_for(member).items()]


class Move(Action):
    key, title, caption = "move", _("Move to a split"), _("Moving to a split")
    explanation = _(
        "Items of one group, such as one dialogue, move together. A model is never measured on an"
        " item that it was trained on."
    )
    asks_for = ("split",)

    def reach(self, found: QuerySet[Item]) -> QuerySet[Item]:
        return Item.objects.filter(project=self.project, group_digest__in=found.values("group_digest"))

    def outcomes(self, pks: list[int]) -> Outcomes:
        return self._outcomes(pks, {PROMPTED_IN_GROUP: prompted, UNSEEN_IN_GROUP: unchecked})

    def _outcomes(self, pks: list[int], rules: Mapping[Passed, _Rule]) -> Outcomes:
        split = self.values["split"]
        rows = list(Item.stored.filter(pk__in=pks).values_list("pk", "group_digest", "split"))
        groups = {group for _pk, group, _old in rows} if split != TRAIN else set()
        held = {group: reason for reason, rule in rules.items() for group in rule(self.project, groups)}
        moved = State(split=split, split_is_named=True)
        return {pk: ALREADY if old == split else held.get(group, moved) for pk, group, old in rows}

    def passes(self) -> list[Pass]:
        return [*super().passes(), Pass(self._joined, self._follow)]

    def _joined(self) -> Keys:
        """What was imported since the preview went where its group was, so it must move with it."""
        moved = self.stored.filter(pk__in=self.change.kept.values("item")).values("group_digest")
        behind = self.stored.filter(group_digest__in=moved).exclude(split=self.values["split"])
        return weighed_ids(ids(behind))

    def _follow(self, pks: list[int]) -> int:
        """A suggestion that was handed out between two batches must not part a group."""
        return self.put(changing_of(self._outcomes(pks, {UNSEEN_IN_GROUP: unchecked})))


class Withdraw(Action):
    key, title, caption = "withdraw", _("Withdraw the items"), _("Withdrawing items")
    explanation = _("A withdrawn item keeps its answers, but is in no queue, export, training or figure.")

    def outcomes(self, pks: list[int]) -> Outcomes:
        rows = Item.stored.filter(pk__in=pks).values_list("pk", "withdrawn")
        return {pk: ALREADY if withdrawn else State(withdrawn=True) for pk, withdrawn in rows}


class Restore(Action):
    key, title, caption = "restore", _("Bring back"), _("Bringing items back")
    explanation = _("Withdrawn items return with their answers.")

    def outcomes(self, pks: list[int]) -> Outcomes:
        rows = Item.stored.filter(pk__in=pks).values_list("pk", "withdrawn", "privacy")
        return {
            pk: LEFT_OUT if privacy == Privacy.LEFT_OUT else State(withdrawn=False) if withdrawn else ALREADY
            for pk, withdrawn, privacy in rows
        }


class MakeGold(Action):
    key, title, caption = "make_gold", _("Make gold"), _("Making gold")
    explanation = _("Each item's present label becomes a known answer, against which annotators are checked.")
    asks_for = ("use",)

    def outcomes(self, pks: list[int]) -> Outcomes:
        project, use, now = self.project, self.values["use"], states.read(pks, ["final", "gold"])
        outcomes: dict[int, State | Passed] = {}
        for item, judgments, verdict in verdicts_of(project, list(Item.stored.filter(pk__in=pks))):
            gold, final = now[item.pk]["gold"], now[item.pk]["final"]
            if gold:
                outcomes[item.pk] = ALREADY if gold["use"] == use else State(gold={**gold, "use": use})
            elif final and final["source"] in UNSEEN_SOURCES:
                outcomes[item.pk] = UNSEEN
            elif known := project.kind.marking.known_answer(judgments, verdict, project.rules):
                outcomes[item.pk] = State(gold={"value": known, "use": use, "explanation": ""})
            else:
                outcomes[item.pk] = NOT_AGREED
        return outcomes


class _Picking(Action):
    """The seats get a priority, which also tells later that their votes are no random part."""

    def reach(self, found: QuerySet[Item]) -> QuerySet[Item]:
        """Copies have their seats on one of them."""
        holders = found.annotate(holder=Coalesce("copy_of", "pk", output_field=BigIntegerField()))
        return Item.objects.filter(project=self.project, pk__in=holders.values("holder"))

    @property
    def priority(self) -> int:
        """The latest request goes first."""
        return PICKED - (self.change.pk or 0)


class MoreVotes(_Picking):
    key, title, caption = "more_votes", _("Ask for more votes"), _("Asking for more votes")
    explanation = _(
        "Each item goes to this many more annotators, before other items do. It keeps its label meanwhile."
    )
    asks_for = ("votes",)

    def outcomes(self, pks: list[int]) -> Outcomes:
        asked = self._asked(pks)
        outcomes: dict[int, State | Passed] = dict.fromkeys(pks, SETTLED)
        for pk in ids(Item.in_use.filter(pk__in=pks, needs_answers=True, gold=None)):
            overlap = min(MAX_OVERLAP, asked[pk] + self.values["votes"])
            more = State(overlap=overlap, has_own_overlap=True, priority=self.priority)
            outcomes[pk] = more if overlap > asked[pk] else AT_MOST
        return outcomes

    def _asked(self, pks: list[int]) -> Counter[int]:
        """How many people each item has gone to, or is to go to."""
        live = [SeatState.OPEN, SeatState.LEASED, SeatState.SUBMITTED]
        seats = Assignment.objects.filter(item__in=pks, state__in=live, gold_use="")
        asked = Counter(seats.values_list("item", flat=True))
        if parts := self.project.kind.parts:  # there a seat may be about one reply alone
            rules, apart = self.project.rules, counted_apart(self.project, Item.stored.filter(pk__in=pks))
            so_far = answers_so_far(apart)
            for item in apart:
                owed = parts.owed(so_far[item.pk], [], MAX_OVERLAP, rules)
                planned = overlap_of(self.project, item, rules, bool(parts.place(item.key, item.content)))
                asked[item.pk] = max(planned, MAX_OVERLAP - max(owed.values(), default=0))
        return asked

    def carry_out(self, wanted: States) -> int:
        parts = ["overlap", "has_own_overlap", "finished_under", "priority"]
        with self.watching(list(wanted), parts) as changed:
            overlaps.keep_labels(self.project, Item.objects.filter(pk__in=list(wanted)), MAX_OVERLAP)
            states.write(self.project, wanted)
        return len(changed)


class AskForTheRest(Action):
    key, title, caption = "ask_rest", _("Ask for the missing part"), _("Asking for a missing part")
    explanation = _(
        "Items with an intent but no slots go to annotators for their slots alone, and those with slots but "
        "no intent for their intent. What they have stays as their label."
    )

    @classmethod
    def fits(cls, project: Project) -> bool:
        return len(project.kind.missing_parts(project)({})) > 1

    def outcomes(self, pks: list[int]) -> Outcomes:
        wanted = sending_out(self.project, pks, self.params["member"])
        return {**dict.fromkeys(pks, NOTHING_MISSING), **cast(States, wanted)}


class Review(Action):
    key, title, caption = "review", _("Send to review"), _("Sending to review")
    explanation = _("The items are flagged, and wait in the reviewers' queue.")
    may_ask_for, role = ("comment",), Role.REVIEWER

    @property
    def _flag(self) -> dict[str, object]:
        return {
            "member_id": self.params["member"],
            "comment": self.values.get("comment", ""),
            "is_open": True,
        }

    def outcomes(self, pks: list[int]) -> Outcomes:
        flagged = set(Flag.objects.filter(item__in=pks, **self._flag).values_list("item", flat=True))
        to_come = State(flags=[0])  # a flag has no id until it is made
        return {pk: ALREADY if pk in flagged else to_come for pk in pks}

    def carry_out(self, wanted: States) -> int:
        with self.watching(list(wanted), ["flags"]) as changed:
            Flag.objects.bulk_create(Flag(item_id=pk, **self._flag) for pk in wanted)
        return len(changed)


class LabelNext(_Picking):
    key, title, caption = "label_next", _("Label next"), _("Labelling next")
    explanation = _("Annotators get these items as soon as those that someone has begun are complete.")

    def outcomes(self, pks: list[int]) -> Outcomes:
        return {
            pk: NO_SEAT if state["priority"] is None else State(priority=self.priority)
            for pk, state in states.read(pks, ["priority"]).items()
        }
