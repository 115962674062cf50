"""What the child asks of a model, and of the module that a `ModelSpec` names as its trainer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

import torch

from annotation.core import Json
from annotation.core.child_messages import Summary
from annotation.core.options import parse_options
from annotation.files.general_vectors import general_vectors, is_japanese
from annotation.files.word_vectors import Vectors
from annotation.kinds.records import Prediction, Row
from annotation.ml.checkpoints import Checkpoints
from annotation.ml.events import Report, Reporter, ignore
from annotation.ml.lexicon import Lexicon
from annotation.ml.snapshot import SnapshotFiles


@dataclass(frozen=True)
class Training:
    """What a trainer is given, beside its settings."""

    snapshot: SnapshotFiles
    vectors: Vectors | None
    seed: int
    device: torch.device
    report: Report
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    cache: Path | None = None
    """The folder for the general word vectors. Without one, a model does without them."""

    def lexicon(self, texts: Sequence[str]) -> Lexicon | None:
        """The general word vectors, or None for texts that are not Japanese."""
        return Lexicon.of(general_vectors(self.cache)) if self.cache and is_japanese(texts) else None


class Model(torch.nn.Module):
    """Anything that predicts. It is rebuilt from `params`, `config` and its tensors, if it has any."""

    def __init__(self, params: Any, config: Json) -> None:
        super().__init__()
        self.params = params
        self.config = config
        """What it took from the data, such as its vocabulary and labels."""

    def predict_each(self, rows: Sequence[Row]) -> Iterator[tuple[int, Prediction]]:
        """The position and the prediction of each row, in whatever order is fastest."""
        raise NotImplementedError


class Trainer(Protocol):
    ARCHITECTURE: str
    PARAMS: type
    MODEL: type[Model]

    def train(self, params: Any, run: Training) -> tuple[Model, Summary]:
        """A trained model, and the summary of its training."""


def load_trainer(module: str) -> Trainer:
    return cast(Trainer, import_module(module))


def train(trainer: Trainer, params: Mapping[str, object], run: Training) -> tuple[Model, Summary]:
    torch.manual_seed(run.seed)
    return trainer.train(parse_options(trainer.PARAMS, params), run)


def predict(model: Model, rows: Sequence[Row], report: Report = ignore) -> list[Prediction]:
    """One prediction for each row, in order, at full precision on every device."""
    progress = Reporter(report, "predicting", len(rows))
    found = {}
    model.eval()
    with torch.inference_mode():
        for position, prediction in model.predict_each(rows):
            found[position] = {"id": rows[position]["id"], **prediction}
            progress.advance(1)
    return [found[position] for position in range(len(rows))]
