"""A random order (3.2.3), the floor for every other ranker."""

import hashlib
import json
from collections.abc import Iterator, Sequence

from annotation.core.child_messages import Summary
from annotation.ml.model import Model, Training
from ranking.domain.params.paper import RANDOM, NoParams
from ranking.domain.rows import Row
from ranking.ml.ranker import Ranker


class Shuffle(Ranker):
    """A score is a hash of the seed and the texts, so order and batch cannot matter."""

    def score_each(self, rows: Sequence[Row]) -> Iterator[tuple[int, list[float]]]:
        for at, row in enumerate(rows):
            context = json.dumps([self.config["seed"], *(turn["text"] for turn in row["turns"])])
            key = hashlib.blake2b(context.encode()).digest()
            yield at, [_draw(key, each["text"]) for each in row["candidates"]]


def _draw(key: bytes, text: str) -> float:
    return int.from_bytes(hashlib.blake2b(text.encode(), key=key, digest_size=6).digest()) / 2**48


ARCHITECTURE = RANDOM.architecture
PARAMS = NoParams
MODEL = Shuffle


def train(params: NoParams, run: Training) -> tuple[Model, Summary]:
    return Shuffle(params, {"seed": run.seed}).without_training(run)
