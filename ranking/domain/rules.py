"""The settings of a ranking project. The defaults are the paper's."""

from dataclasses import dataclass

from annotation.core.options import option
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.kinds.adaptive import CrowdRules

CIRCLE, TRIANGLE, CROSS = GRADES = ("O", "T", "X")
SYMBOLS = {CIRCLE: "○", TRIANGLE: "△", CROSS: "×"}


@dataclass(frozen=True)
class _Grading:
    weight_o: float = option(10.0, _("Weight of ○"), low=-1000, high=1000)
    weight_t: float = option(-5.0, _("Weight of △"), low=-1000, high=1000)
    weight_x: float = option(-10.0, _("Weight of ×"), low=-1000, high=1000)
    threshold: float = option(
        50.0,
        _("Correct from (% ○)"),
        help=_("A candidate is correct if at least this share of its votes is ○."),
        low=1,
        high=100,
    )
    min_votes: int = option(
        3,
        _("Votes needed"),
        help=_("With fewer, a candidate stays out of training and metrics."),
        low=1,
        high=100,
    )
    page_size: int = option(10, _("Candidates per page"), low=1, high=50)
    require_circle: bool = option(
        True,
        _("Require at least one ○"),
        help=_("Otherwise the annotator looks at more candidates, or passes."),
    )
    ask_reasons: bool = option(
        False,
        _("Ask for a reason after △ or ×"),
        help=_("It takes one more key. Edit the list on the Reasons page."),
    )
    full_share: int = option(
        100,
        _("Contexts with full votes (%)"),
        help=_(
            "Only this share of the contexts, drawn at random, goes to the full number of annotators."
            " The others are scored from one vote. Try 10 to compare systems more cheaply."
        ),
        low=0,
        high=100,
    )

    @property
    def weights(self) -> dict[str, float]:
        return {CIRCLE: self.weight_o, TRIANGLE: self.weight_t, CROSS: self.weight_x}

    def __post_init__(self) -> None:
        if not self.weight_o >= self.weight_t >= self.weight_x or self.weight_o == self.weight_x:
            raise Problem(
                "The weights must fall from ○ through △ to ×, or the ranker would learn the wrong order."
            )


@dataclass(frozen=True)
class Rules(CrowdRules, _Grading):
    """A form lists the fields of the last base first."""
