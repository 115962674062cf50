"""The frozen files that a run learns from."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from annotation.domain import Json
from annotation.domain.jsonl import read_jsonl


@dataclass(frozen=True)
class Snapshot:
    """All that training may see, which leaves out the test split."""

    train: list[Json]
    dev: list[Json]
    labels: Json

    @classmethod
    def load(cls, folder: Path) -> Self:
        labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
        return cls(read_jsonl(folder / "train.jsonl"), read_jsonl(folder / "dev.jsonl"), labels)
