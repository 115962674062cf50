"""Adaptive overlap: fewer answers where people agree, and more where they do not.

Reliability decides only whether another seat opens. Whether an item has its label follows from its votes
alone, so a label outlasts any later estimate and comes back the same from an export.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotation.core.options import option
from annotation.core.problems import gettext_noop as _
from annotation.kinds.judgments import Judgments

FEWEST = 2
"""One person agrees with no one."""
CLEAR_LEAD = 2
"""A verdict that this many more votes could turn is a close call."""


@dataclass(frozen=True)
class CrowdRules:
    """The settings that every kind's rules have."""

    adaptive: bool = option(
        False,
        _("Adaptive overlap"),
        help=_("A training item stops early if its verdict cannot change, or if two reliable people agree."),
    )
    extra_seats: int = option(
        2,
        _("Extra people where they disagree"),
        help=_("With adaptive overlap: at most this many beyond the people per item."),
        low=0,
        high=20,
    )
    reliable_from: float = option(
        0.5,
        _("Reliable from"),
        help=_(
            "With adaptive overlap: a person counts as reliable from this reliability, as shown under"
            " Quality."
        ),
        low=0,
        high=1,
    )
    train_by_reliability: bool = option(
        False,
        _("Weigh annotators by reliability when training"),
        help=_("Dev and test labels stay unweighted, so that runs can still be compared."),
    )

    def adapts(self, judgments: Judgments) -> bool:
        return self.adaptive and judgments.for_training


class Poll(NamedTuple):
    """One question that an item asks, such as whether a candidate is correct."""

    choices: Mapping[str, Hashable]
    lead: float
    """How many more votes its verdict outlasts, whatever they say. Below zero if it has none."""

    @property
    def is_unanimous(self) -> bool:
        return len(self.choices) >= FEWEST and len(set(self.choices.values())) == 1

    def cannot_change(self, overlap: int) -> bool:
        return len(self.choices) >= FEWEST and 0 < overlap - len(self.choices) <= self.lead

    def may_stop(self, overlap: int) -> bool:
        """Whether it gets its label though it is short of votes."""
        return self.is_unanimous or self.cannot_change(overlap)


def seats_needed(polls: Sequence[Poll], judgments: Judgments, overlap: int, rules: CrowdRules) -> int:
    """Seats open one at a time, or they would all be taken before anyone could stop."""
    answered = len(judgments.answers)
    if answered < FEWEST:
        return min(FEWEST, overlap)
    if answered < overlap:
        reliable = {name for name, own in judgments.reliability.items() if own >= rules.reliable_from}
        reliable -= judgments.prompted
        return answered + any(_is_open(poll, overlap, reliable) for poll in polls)
    most = overlap + rules.extra_seats
    clear = min(CLEAR_LEAD, most - answered)
    close_calls = sum(poll.lead < clear and len(set(poll.choices.values())) > 1 for poll in polls)
    # An answer is paid for whole, so one close call among many questions does not buy another.
    is_contested = 2 * close_calls >= len(polls) > 0
    return min(answered + is_contested, most)


def _is_open(poll: Poll, overlap: int, reliable: set[str]) -> bool:
    reliable_people_agree = poll.is_unanimous and len(reliable & poll.choices.keys()) >= FEWEST
    return not (reliable_people_agree or poll.cannot_change(overlap))
