"""Judging people by items whose answer is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from annotation.domain import Json
from annotation.domain.judgments import Judgments, Verdict
from annotation.domain.options import option
from annotation.domain.problems import gettext_noop as _

EARLY_SHARE = 30


class Check(NamedTuple):
    """One judgment set against the known answer, in words that a learner can be shown."""

    subject: str
    given: str
    expected: str
    is_right: bool
    sort: str = ""
    """Checks of one sort are also judged by themselves."""


class Marking(Protocol):
    """A kind's `domain.marking` module."""

    def known_answer(self, judgments: Judgments, verdict: Verdict, rules: Any) -> Json | None:
        """What people agreed on, in the form of a stored answer. None if it could mark nothing."""

    def checks(self, content: Json, known: Json, answer: Json, strict: bool) -> list[Check]: ...


class Marks(NamedTuple):
    right: int = 0
    judged: int = 0

    @classmethod
    def of(cls, checks: Sequence[Check]) -> "Marks":
        return cls(sum(check.is_right for check in checks), len(checks))

    @property
    def accuracy(self) -> float | None:
        return self.right / self.judged if self.judged else None


@dataclass(frozen=True)
class GoldRules:
    share: int = option(
        10, _("Hidden gold (%)"), help=_("Of the items that an annotator gets."), low=0, high=50
    )
    bar: int = option(70, _("Accuracy needed (%)"), low=0, high=100)
    min_judgments: int = option(
        10, _("Judgments needed"), help=_("With fewer, no one fails."), low=10, high=1000
    )
    strict: bool = option(
        False,
        _("Count near misses as wrong"),
        help=_("A neighbouring grade, or a span whose edge is off."),
    )

    def share_at(self, judged: int) -> int:
        """Gold comes sooner until there is enough to judge by, so that careless work ends early."""
        return max(self.share, EARLY_SHARE) if self.share and judged < self.min_judgments else self.share

    def fails(self, checks: Sequence[Check]) -> bool:
        """One sort must reach half the bar: where most answers are ×, saying × throughout must not pass."""
        sorts = {check.sort for check in checks if check.sort}
        return self._is_below(checks, self.bar) or any(
            self._is_below([check for check in checks if check.sort == sort], self.bar / 2) for sort in sorts
        )

    def _is_below(self, checks: Sequence[Check], percent: float) -> bool:
        right, judged = Marks.of(checks)
        return judged >= self.min_judgments and 100 * right < percent * judged
