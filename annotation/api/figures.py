"""The types of the figures that workers compute: agreement, the method section, metrics and comparisons."""

from datetime import datetime
from typing import Literal

from pydantic import ConfigDict

from annotation.api.replies import OfKind, Reply
from annotation.kinds.survey import ProjectFigures
from annotation.stats.agreement import Agreement


class Computed(Reply):
    """Its `figures` are null until they have been computed once."""

    computed_at: datetime | None
    busy: bool
    """Newer ones are on their way: ask again."""
    outdated: bool
    """The project has changed since they were computed."""


class Statistics(Computed):
    figures: ProjectFigures | None


class MethodCounts(Reply):
    """It also counts the items of each status, and as `STATE_seats` the seats in each state."""

    workers: int
    imported_workers: int
    median_load: float | None
    greatest_load: int | None
    rejected_people: int
    failed_people: int
    paused_people: int
    answers_of_paused: int
    items: int
    withdrawn_items: int
    gold_items: int
    reviewed_items: int
    imported_labels: int
    overlaps: list[int]
    answers: int
    assisted_answers: int
    votes: int
    votes_by_grade: dict[str, int]
    spans: int
    passes: int
    agreement: Agreement
    of_kind: OfKind | None = None
    """For a ranking project whose replies name their systems: the leaderboard."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": {"type": "integer"}})


class Method(Computed):
    figures: MethodCounts | None


class AnswerGroup(Reply):
    answers: int
    same_as_model: float | None
    seconds: float | None


class EffectFigures(Reply):
    shown: AnswerGroup
    withheld: AnswerGroup
    judged: int
    wrong: AnswerGroup
    """Those that were shown a wrong suggestion."""


class Effect(Computed):
    figures: EffectFigures | None


class Estimate(Reply):
    """With its 95% interval."""

    value: float | None
    low: float | None
    high: float | None


class Metrics(Reply):
    """Beside `figures` it has the metrics of the project's kind."""

    figures: dict[str, Estimate] = {}


class Difference(Estimate):
    p: float | None


class ComparedFigure(Reply):
    first: Estimate
    second: Estimate
    difference: Difference
    """The second less the first."""
    verdict: Literal["better", "worse", "unclear"]


class Comparison(Reply):
    first: int
    second: int
    snapshot: str
    split: str
    items: int
    dialogues: int
    left_out: int
    changed: int
    figures: dict[str, ComparedFigure]
    by_label: dict[str, dict[str, ComparedFigure]]
    also_in_train: list[str]
    fixed: list[str]
    """The ids that only the second run gets right."""
    broken: list[str]
