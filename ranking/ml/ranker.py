"""What all rankers share: the shape of a prediction, and how its confidence is fitted."""

from collections.abc import Iterator, Sequence

from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from annotation.core.child_messages import Summary
from annotation.ml.confidence import UNFITTED, confidence, fit_curve
from annotation.ml.loop import fit
from annotation.ml.model import Model, Training, predict
from annotation.ml.network import Example, Network
from annotation.ml.phases import phase
from ranking.domain.rows import Row
from ranking.domain.types import Prediction
from ranking.ml.losses import pair_accuracy


class Ranker(Model):
    reads_text = True
    """Then equal texts get exactly equal scores, though rounding depends on the place in a batch."""

    def score_each(self, rows: Sequence[Row]) -> Iterator[tuple[int, list[float]]]:
        """The position of each row and the scores of its candidates, in whatever order is fastest."""
        raise NotImplementedError

    def predict_each(self, rows: Sequence[Row]) -> Iterator[tuple[int, Prediction]]:
        for at, scores in self.score_each(rows):
            candidates = rows[at]["candidates"]
            if self.reads_text:
                by_text = {each["text"]: score for each, score in zip(candidates, scores, strict=True)}
                scores = [by_text[each["text"]] for each in candidates]
            by_id = {each["id"]: score for each, score in zip(candidates, scores, strict=True)}
            curve = self.config.get("confidence", UNFITTED)
            yield at, {"scores": by_id, "confidence": confidence(scores, curve)}

    def calibrate(self, run: Training) -> None:
        dev = run.snapshot.dev
        lists = [list(each["scores"].values()) for each in predict(self, dev, phase(run, 1, 1).report)]
        correct = [[each["correct"] for each in row["candidates"]] for row in dev]
        self.config["confidence"] = fit_curve(lists, correct)

    def without_training(self, run: Training) -> tuple[Model, Summary]:
        self.calibrate(run)
        return self, {"best_epoch": 0, "epochs": 0, "parameters": 0}


class RankingNetwork(Ranker, Network[Example]):
    """A ranker that the shared loop trains."""

    def score_batch(self, batch: Sequence[Example]) -> Tensor:
        """(contexts, candidates), padded on the right."""
        raise NotImplementedError

    def score_each(self, rows: Sequence[Row]) -> Iterator[tuple[int, list[float]]]:
        examples = [self.encode(row) for row in rows]
        for batch in self.batches(examples):
            table = self.score_batch([examples[at] for at in batch]).tolist()
            for at, scores in zip(batch, table, strict=True):
                yield at, scores[: len(rows[at]["candidates"])]

    def score(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> float:
        return pair_accuracy(rows, predictions)

    def learn(self, run: Training) -> tuple[Model, Summary]:
        summary = fit(self, run)
        self.calibrate(run)
        return self, summary


def targets_of(row: Row) -> list[float]:
    """The people's scores. A row that is only to be predicted has none."""
    return [each.get("score") or 0.0 for each in row["candidates"]]


def score_scale(rows: Sequence[Row]) -> float:
    return max(abs(target) for row in rows for target in targets_of(row)) or 1.0


def as_rows(values: Tensor, counts: Sequence[int]) -> Tensor:
    """Part one value for each candidate into a row for each context, padded on the right."""
    return pad_sequence(list(values.float().split(list(counts))), batch_first=True)
