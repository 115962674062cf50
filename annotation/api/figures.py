"""The types of the figures that workers compute: agreement, the method section, metrics and comparisons."""

from datetime import datetime

from pydantic import RootModel

from annotation.api.replies import Reply
from annotation.assistance.effect import EffectFigures
from annotation.evaluation.comparing import ComparedRuns
from annotation.evaluation.method import MethodCounts
from annotation.kinds.survey import ProjectFigures
from annotation.stats.significance import Estimate


class Computed(Reply):
    """Its `figures` are null until they have been computed once."""

    computed_at: datetime | None
    busy: bool
    """Newer ones are on their way: ask again."""
    outdated: bool
    """The project has changed since they were computed."""


class Statistics(Computed):
    figures: ProjectFigures | None


class Method(Computed):
    figures: MethodCounts | None


class Effect(Computed):
    figures: EffectFigures | None


class Metrics(Reply):
    """Beside `figures` it has the metrics of the project's kind."""

    figures: dict[str, Estimate] = {}


class Comparison(RootModel[ComparedRuns]):
    """Two runs on the same items under the same labels."""
