"""The parts of a ranking record.

Whatever is said about a candidate goes by its id, so it holds when the item gains another. Only the content
and a layout have an order: PostgreSQL does not keep that of an object's keys.
"""

from typing import NotRequired, TypedDict

from annotation.core import Json
from annotation.kinds.judgments import Judgments


class Turn(TypedDict):
    speaker: str
    text: str


class Reply(TypedDict):
    """What a model may see of a candidate."""

    id: str
    text: str
    used: NotRequired[bool]
    system_score: NotRequired[float]


class Candidate(Reply):
    system: NotRequired[str]
    """The name of what wrote it."""
    meta: NotRequired[Json]
    late: NotRequired[bool]
    """It was added to a stored context that has no systems, and is owed its votes all the same."""


class Content(TypedDict):
    context: list[Turn]
    candidates: list[Candidate]


Answer = TypedDict(
    "Answer", {"grades": dict[str, str], "pass": NotRequired[bool], "reasons": NotRequired[dict[str, str]]}
)
"""The grade of each candidate that has one, and the id of the reason for a △ or × that has one.

Only an answer from the screen says whether it is a pass.
"""


class CandidateFinal(TypedDict):
    """With neither `score` nor `grade` it is an imported verdict, which weighs as ○ or ×."""

    correct: bool
    score: NotRequired[float]
    """An imported one, which no setting changes."""
    grade: NotRequired[str]
    """A reviewer's, which weighs as the project says."""
    weights: NotRequired[dict[str, float]]
    """Where a grade confirmed an imported score: those under which the two fitted."""


class Final(TypedDict):
    candidates: dict[str, CandidateFinal]


class CandidateLabel(TypedDict):
    score: float
    correct: bool
    circle_share: NotRequired[float]
    """A final label has none."""


class Label(TypedDict):
    candidates: dict[str, CandidateLabel]
    """Those with too few votes are left out."""


class Layout(TypedDict):
    order: list[str]
    """The ids of the candidates, as they are shown."""
    ids: list[str]
    """The opaque id under which each is shown."""
    page_size: int
    is_review: NotRequired[bool]
    needs_no_circle: NotRequired[bool]
    stratum: NotRequired[str]
    """The context's one system, if it has no other."""


class Reason(TypedDict):
    """Why a candidate got △ or ×."""

    id: str
    name: str
    description: str
    is_offered: bool


class Screen(TypedDict):
    """A context as the grader gets it. Its candidates go by their opaque ids."""

    context: list[Turn]
    candidates: list[Reply]
    page_size: int
    require_circle: bool
    reasons: NotRequired[list[Reason]]


class ExampleCandidate(Reply, total=False):
    """With its label, if it has one."""

    score: float
    correct: bool
    circle_share: float


class Example(TypedDict):
    """A snapshot adds the id and the model's input."""

    id: NotRequired[str]
    context: list[Turn]
    candidates: list[ExampleCandidate]


class Prediction(TypedDict):
    scores: dict[str, float]
    confidence: NotRequired[float]
    """The chance that the top candidate is correct. Another system's prediction has none."""


Graded = Judgments[Content, Answer, Final]
"""A context with its votes and its final label."""
