"""Judging people by items whose answer is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from annotation.core.options import option
from annotation.core.problems import gettext_noop as _
from annotation.kinds.judgments import Judgments, Verdict
from annotation.kinds.records import Answer, Content

EARLY_SHARE = 30
NOTHING = "—"
# Chosen on DBDC2_dev, where they stop almost no one whom the bar lets through.
MOST_HEDGED = 0.85
CONSTANT_MISSES = 3
NEVER_MET, NEVER_MET_IN_TEST = 8, 5


class Check(NamedTuple):
    """One judgment set against the known answer, in words that a learner can be shown."""

    subject: str
    given: str
    expected: str
    is_right: bool
    sort: str = ""
    """Checks of one sort are also judged by themselves."""

    @property
    def is_hedge(self) -> bool:
        """The grade between: not wrong, but no sign of care either."""
        return bool(self.sort) and self.is_right and self.given != self.expected


class Marking(Protocol):
    """A kind's `domain.marking` module."""

    def known_answer(self, judgments: Judgments, verdict: Verdict, rules: Any) -> Answer | None:
        """What people agreed on, in the form of a stored answer. None if it could mark nothing."""

    def checks(self, content: Content, known: Answer, answer: Answer, strict: bool) -> list[Check]: ...

    def constant_answers(self, known: Sequence[Answer]) -> dict[str, list[Answer]]:
        """The ways to answer all these items without reading them, by a name for each."""


class Marks(NamedTuple):
    right: int = 0
    judged: int = 0

    @classmethod
    def of(cls, checks: Sequence[Check]) -> "Marks":
        decided = [check for check in checks if not check.is_hedge]
        return cls(sum(check.is_right for check in decided), len(decided))

    @property
    def accuracy(self) -> float | None:
        return self.right / self.judged if self.judged else None


@dataclass
class CheckSums:
    """All that the rules ask of any number of checks, so that it can be kept and added to."""

    count: int = 0
    right: int = 0
    hedges: int = 0
    misses: int = 0
    by_sort: dict[str, tuple[int, int]] = field(default_factory=dict)  # count and right
    met: list[str] = field(default_factory=list)  # the sorts that were ever answered exactly
    given: list[str] = field(default_factory=list)  # the first two different answers

    def add(self, checks: Sequence[Check]) -> "CheckSums":
        for check in checks:
            self.count += 1
            self.right += check.is_right
            self.hedges += check.is_hedge
            self.misses += check.given != check.expected
            if check.sort:
                count, right = self.by_sort.get(check.sort, (0, 0))
                self.by_sort[check.sort] = count + 1, right + check.is_right
                if check.given == check.expected and check.sort not in self.met:
                    self.met.append(check.sort)
            if len(self.given) < 2 and check.given not in (NOTHING, *self.given):
                self.given.append(check.given)
        return self


@dataclass(frozen=True)
class GoldRules:
    share: int = option(
        10, _("Hidden gold (%)"), help=_("Of the items that an annotator gets."), low=0, high=50
    )
    bar: int = option(70, _("Accuracy needed (%)"), low=0, high=100)
    min_judgments: int = option(
        10,
        _("Judgments needed"),
        help=_(
            "No one fails or is paused until this many of their judgments have been checked against gold."
        ),
        low=10,
        high=1000,
    )
    strict: bool = option(
        False,
        _("Count near misses as wrong"),
        help=_("A neighbouring grade, or a span whose edge is off."),
    )

    def share_at(self, judged: int) -> int:
        """Gold comes sooner until there is enough to judge by, so that careless work ends early."""
        return max(self.share, EARLY_SHARE) if self.share and judged < self.min_judgments else self.share

    def fails(self, checks: Sequence[Check], is_test: bool = False) -> bool:
        return self.fails_on(CheckSums().add(checks), is_test)

    def fails_on(self, sums: CheckSums, is_test: bool = False) -> bool:
        """One sort must reach half the bar: where most answers are ×, nearly all × must not pass."""
        if not self.bar or sums.count < self.min_judgments:
            return False
        return (
            self._is_below(sums.count, sums.right, self.bar)
            or any(self._is_below(count, right, self.bar / 2) for count, right in sums.by_sort.values())
            or sums.hedges > MOST_HEDGED * sums.count
            # One answer throughout, though items expected another. Hidden gold judges after every answer,
            # when an honest run of one grade may still be going on.
            or (len(sums.given) <= 1 and sums.misses >= (1 if is_test else CONSTANT_MISSES))
            or _avoids_a_sort(sums, NEVER_MET_IN_TEST if is_test else NEVER_MET)
        )

    def _is_below(self, count: int, right: int, percent: float) -> bool:
        return count >= self.min_judgments and 100 * right < percent * count


def _avoids_a_sort(sums: CheckSums, often: int) -> bool:
    """Such as the one ○ that is required and △ on the rest: mostly off, and never × where it is due."""
    is_never_met = any(count >= often and sort not in sums.met for sort, (count, _) in sums.by_sort.items())
    return is_never_met and 3 * sums.misses >= 2 * sums.count
