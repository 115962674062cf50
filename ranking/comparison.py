"""Several runs on the same test contexts under the same labels, so that their lines can share a chart."""

from dataclasses import dataclass
from functools import lru_cache

from annotation.domain import Json
from annotation.domain.splits import TEST
from annotation.training.models import Run
from annotation.training.snapshots import stored_examples
from annotation.training.trials import stored_predictions
from ranking.domain.predictions import evaluate, random_order


@dataclass(frozen=True)
class Comparison:
    examples: list[Json]
    left_out: int
    """Test contexts of the newest run that an older one never saw."""
    predictions: dict[Run, dict[str, Json]]
    metrics: dict[Run, Json]
    floor: Json


def compare(runs: list[Run]) -> Comparison:
    """`runs` are finished and newest first; the labels are those of the newest."""
    return _compare(tuple((run, run.folder) for run in runs))


@lru_cache(maxsize=2)  # a stored folder never changes
def _compare(stored: tuple[tuple[Run, str], ...]) -> Comparison:
    predictions = {run: stored_predictions(run) for run, _ in stored}
    newest = stored[0][0].snapshot
    assert newest
    labelled = stored_examples(newest, TEST)
    examples = [
        example for example in labelled if all(example["id"] in each for each in predictions.values())
    ]
    metrics = {run: evaluate(examples, predicted) for run, predicted in predictions.items()}
    return Comparison(examples, len(labelled) - len(examples), predictions, metrics, random_order(examples))
