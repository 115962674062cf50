"""What the runs of one experiment produced, for a kind to make its paper's tables from."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import TypedDict

from annotation.files.general_vectors import GeneralVectors
from annotation.kinds.records import Example, Prediction


@dataclass(frozen=True)
class Outcomes:
    examples: dict[str, list[Example]]
    """The labelled rows of the shared snapshot, by split."""
    predictions: dict[str, list[dict[str, Prediction]]]
    """For each arm that has a finished run, each seed's predictions by id."""
    vector_words: set[str]
    """The words of the study's named vectors."""
    general: GeneralVectors | None = None


class Spread(TypedDict):
    mean: float | None
    sd: float | None


def spread(values: Iterable[float | None]) -> Spread:
    """The mean over seeds, and their sample standard deviation if there are several."""
    given = [value for value in values if value is not None]
    return {"mean": fmean(given) if given else None, "sd": stdev(given) if len(given) > 1 else None}
