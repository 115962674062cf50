"""A linear support vector machine for each intent, on sparse and dense features at once."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

PENALTY = 1.0


class Points(NamedTuple):
    """Utterances as the rows of a matrix."""

    columns: Tensor
    values: Tensor
    ends: Tensor
    """Where each row's sparse `columns` and `values` begin, and where the last ones end."""
    dense: Tensor

    def sparse_times(self, weights: Tensor) -> Tensor:
        return embedding_bag(
            self.columns,
            weights,
            self.ends,
            mode="sum",
            per_sample_weights=self.values,
            include_last_offset=True,
        )

    def times(self, weights: Tensor) -> Tensor:
        """The weights of the dense features come last."""
        return self.sparse_times(weights) + self.dense @ weights[len(weights) - self.dense.shape[1] :]

    def owners(self) -> Tensor:
        """The row of each sparse value."""
        return torch.repeat_interleave(self.ends.diff())

    def take(self, rows: Tensor | Sequence[int]) -> Self:
        rows = torch.as_tensor(rows)
        sizes = self.ends.diff()[rows]
        ends = pad(sizes.cumsum(0), (1, 0))
        places = torch.arange(int(ends[-1])) + (self.ends[rows] - ends[:-1]).repeat_interleave(sizes)
        return type(self)(self.columns[places], self.values[places], ends, self.dense[rows])


def fit_margins(points: Points, targets: Tensor, weights: Tensor, width: int, steps: int) -> Tensor:
    """Minimise the squared hinge loss, and give (sparse `width` + dense features, intents).

    `targets` has each row's chance of each intent, and `weights` how much missing that one costs.
    """
    used, columns = points.columns.unique(return_inverse=True)  # the others stay at zero
    points, order = points._replace(columns=columns), columns.argsort(stable=True)
    ends = pad(columns.bincount(minlength=len(used)).cumsum(0), (1, 0))
    transposed = Points(points.owners()[order], points.values[order], ends, points.dense)
    found = torch.zeros(len(used) + points.dense.shape[1], targets.shape[1])
    optimiser = torch.optim.LBFGS([found], max_iter=steps, history_size=5, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        scores = points.times(found)
        short, over = (1 - scores).relu(), (1 + scores).relu()
        pull, push = targets * weights * short, (1 - targets) * over
        slope = 2 * (push - pull)
        found.grad = torch.cat([transposed.sparse_times(slope), points.dense.T @ slope]).add_(
            found, alpha=PENALTY
        )
        return (pull * short + push * over).sum() + PENALTY * found.square().sum() / 2

    optimiser.step(loss)
    whole = torch.zeros(width + points.dense.shape[1], targets.shape[1])
    whole[torch.cat([used, torch.arange(width, len(whole))])] = found
    return whole


def nearest(points: Points, width: int, count: int) -> Tensor:
    """The places of the rows that are most like each row, itself among them."""
    found = []
    for rows in torch.arange(len(points.dense)).split(256):
        some = points.take(rows)
        probes = torch.zeros(width + points.dense.shape[1], len(rows))
        probes[some.columns, some.owners()] = some.values
        probes[width:] = some.dense.T
        found.append(points.times(probes).T.contiguous().topk(min(count, len(points.dense))).indices)
    return torch.cat(found)
