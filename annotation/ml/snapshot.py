"""The frozen files that a run learns from."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from annotation.core import Json
from annotation.files.jsonl import read_jsonl
from annotation.kinds.records import Row


@dataclass(frozen=True)
class SnapshotFiles:
    """All that training may see, which leaves out the test split."""

    train: list[Row]
    dev: list[Row]
    labels: Json
    corpus: Path | None = None
    unlabelled: list[Row] = field(default_factory=list)
    """Texts of the train split that have no label yet."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
        train, dev = read_jsonl(folder / "train.jsonl"), read_jsonl(folder / "dev.jsonl")
        corpus, unlabelled = folder / "corpus.jsonl", folder / "unlabelled.jsonl"
        return cls(
            train,
            dev,
            labels,
            corpus if corpus.exists() else None,
            read_jsonl(unlabelled) if unlabelled.exists() else [],
        )

    def dialogues(self) -> Iterator[list[Row]]:
        """The turns of each unlabelled dialogue, streamed."""
        if self.corpus:
            with self.corpus.open(encoding="utf-8") as file:
                yield from (json.loads(line)["turns"] for line in file)
