"""What merging several people's answers asks of a kind."""

from typing import Any, Protocol

from annotation.domain.judgments import Judgments, Verdict
from annotation.domain.survey import Observations


class Consensus(Protocol):
    """A kind's `domain.consensus` module."""

    def merge(self, judgments: Judgments, overlap: int, rules: Any) -> Verdict: ...

    def seats_needed(self, judgments: Judgments, overlap: int, rules: Any) -> int:
        """The overlap, or more where the answers so far call for it."""

    def observe(self, judgments: Judgments) -> Observations: ...
