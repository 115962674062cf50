"""What a ranker minimises, and the figure that picks its best epoch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from ranking.domain.rows import Row
from ranking.domain.types import Prediction

BORROWED = -1e30
"""The target of a reply to another context: it takes part in the list, but is never the top one."""


def top_one_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy between the Plackett-Luce top-one probabilities of each row of targets and of scores.

    A target of −∞ marks padding.
    """
    absent = targets == -torch.inf
    predicted = scores.masked_fill(absent, -torch.inf).log_softmax(-1).masked_fill(absent, 0)
    return -(targets.softmax(-1) * predicted).sum(-1)


def list_loss(scores: Tensor, targets: Tensor, scale: float) -> Tensor:
    """The top-one loss of each row. A lone candidate teaches it nothing, and so gets a squared error."""
    lone = (targets > BORROWED).sum(-1) == 1
    return top_one_loss(scores, targets) + lone * (scores[:, 0] - targets[:, 0] / scale) ** 2


def matching_loss(queries: Tensor, keys: Tensor, matches: Tensor) -> Tensor:
    """The cross-entropy of picking each query's match from all the keys by their cosine."""
    logits = 10 * normalize(queries.float()) @ normalize(keys.float()).T
    return cross_entropy(logits, matches, reduction="sum") / max(1, len(matches))


def pair_accuracy(rows: Sequence[Row], predictions: Sequence[Prediction]) -> float:
    """The share of pairs of candidates that are put in the people's order; a tie is half right.

    Pairs come from one list, and the lone candidates together make one more. Unlike MAP, this needs no
    correct candidate, and it is steadier on a small dev set.
    """
    lists = [
        [(each["score"], prediction["scores"][each["id"]]) for each in row["candidates"]]
        for row, prediction in zip(rows, predictions, strict=True)
    ]
    lone = [pairs[0] for pairs in lists if len(pairs) == 1]
    right = total = 0.0
    for pairs in filter(None, [*lists, lone]):
        targets, scores = np.array(pairs).T
        for level in np.unique(targets)[1:]:
            worse, better = np.sort(scores[targets < level]), scores[targets == level]
            right += (worse.searchsorted(better, "left") + worse.searchsorted(better, "right")).sum() / 2
            total += len(worse) * len(better)
    return float(right / total) if total else 0.5
