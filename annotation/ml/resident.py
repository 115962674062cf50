"""A model that stays in memory between predictions. It keeps to the CPU, and leaves the GPU to training."""

from importlib import import_module
from pathlib import Path

import torch

from annotation.core import Json
from annotation.kinds.records import Prediction, Row
from annotation.ml.bundle import load_model
from annotation.ml.model import load_trainer, predict


class Resident:
    def __init__(self, trainer: str, folder: Path) -> None:
        self.model = load_model(load_trainer(trainer), folder, torch.device("cpu")).eval()

    def predict(self, rows: list[Row]) -> list[Prediction]:
        return predict(self.model, rows)

    def explain(self, explainer: str, row: Row) -> Json:
        return import_module(explainer).explain(self.model, row)
