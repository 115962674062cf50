"""Judging people by items whose answer is known."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from annotation.domain import Json
from annotation.domain.judgments import Judgments, Verdict
from annotation.domain.options import option
from annotation.domain.problems import gettext_noop as _


class Check(NamedTuple):
    """One judgment set against the known answer, in words that a learner can be shown."""

    subject: str
    given: str
    expected: str
    is_right: bool


class Marking(Protocol):
    """A kind's `domain.marking` module."""

    def known_answer(self, judgments: Judgments, verdict: Verdict, rules: Any) -> Json | None:
        """What people agreed on, in the form of a stored answer. None if it could mark nothing."""

    def checks(self, content: Json, known: Json, answer: Json, strict: bool) -> list[Check]: ...


class Marks(NamedTuple):
    right: int = 0
    judged: int = 0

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
        10, _("Judgments before anyone is judged"), help=_("With fewer, no one fails."), low=10, high=1000
    )
    strict: bool = option(
        False,
        _("Count near misses as wrong"),
        help=_("A neighbouring grade, or a span whose edge is off."),
    )

    def fails(self, marks: Marks) -> bool:
        return marks.judged >= self.min_judgments and 100 * marks.right < self.bar * marks.judged
