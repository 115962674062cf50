"""A Gaussian-process classifier over cues and matches, in the form of a penalised logistic regression.

It is convex and needs no early stopping, which makes it steady on a few dozen contexts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize, pad

from annotation.ml.events import Reporter
from annotation.ml.model import Training
from ranking.domain.rows import Row
from ranking.ml.cues import CUES, SLOTS, cues_of, wording_of
from ranking.ml.grams import GramTable, OnCpu, grams_of
from ranking.ml.ranker import targets_of

MAX_CANDIDATES = 15_000
LANDMARKS = 768
"""The training candidates that stand in for all of them in the kernel (Nyström's method)."""
ITERATIONS = 80

# How large each kind of weight is expected to be: the deviation of its prior, in logits.
CUE_PRIOR, MATCH_PRIOR, KERNEL_PRIOR, WORDING_PRIOR, VECTOR_PRIOR, CONTEXT_PRIOR = 0.1, 0.5, 2, 1.3, 1.3, 1.4


class Evidence(NamedTuple):
    """What is known about some candidates, with a row for each."""

    figures: Tensor
    """Cues, then the matches that a learned model gave."""
    replies: Tensor
    turns: Tensor
    """A vector of the reply, and one of the last turn. They may have no width."""
    sizes: Tensor
    slots: Tensor
    values: Tensor
    """The wording is sparse: each candidate has `sizes` of these slots and values."""


def gather(row: Row, table: GramTable, matches: Tensor, vectors: Tensor | None = None) -> Evidence:
    """`vectors` are those of the last turn and then of each candidate."""
    turns, replies = row["turns"], row["candidates"]
    grams = [grams_of(reply) for reply in replies]
    vectors = torch.zeros(1 + len(replies), 0) if vectors is None else vectors
    return Evidence(
        torch.cat([torch.from_numpy(cues_of(turns, replies, grams, table)), matches], dim=1),
        vectors[1:],
        vectors[:1].expand(len(replies), -1),
        *map(torch.from_numpy, wording_of(grams_of(turns[-1]), grams, table)),
    )


def sample(run: Training) -> list[Row]:
    """The training contexts that a combiner learns from: whole groups, up to MAX_CANDIDATES."""
    rows = run.snapshot.train
    groups = list(dict.fromkeys(row["group"] for row in rows))
    places = dict(zip(groups, np.random.default_rng(run.seed).permutation(len(groups)), strict=True))
    rows = sorted(rows, key=lambda row: places[row["group"]])
    totals = np.cumsum([len(row["candidates"]) for row in rows])
    return rows[: max(1, int((totals <= MAX_CANDIDATES).sum()))]


class Combiner(OnCpu):
    centre: Tensor
    spread: Tensor
    landmarks: Tensor
    dense: Tensor
    wording: Tensor
    bilinear: Tensor

    def __init__(self, matches: int, width: int = 0) -> None:
        super().__init__()
        figures = CUES + matches
        self.priors = torch.tensor([CUE_PRIOR] * CUES + [MATCH_PRIOR] * matches)
        self.stretch = normalize(torch.tensor([1.0] * CUES + [2.0] * matches), dim=0) / 2
        self.register_buffer("centre", torch.zeros(figures))
        self.register_buffer("spread", torch.ones(figures))
        self.register_buffer("landmarks", torch.zeros(LANDMARKS, figures))
        self.register_buffer("dense", torch.zeros(figures + LANDMARKS + width))
        self.register_buffer("wording", torch.zeros(SLOTS))
        self.register_buffer("bilinear", torch.zeros(width + 1, width + 1))

    def forward(self, evidence: Evidence) -> Tensor:
        return _logits(self._expand(evidence), evidence, self.dense, self.wording, self.bilinear)

    def fit(self, rows: Sequence[Row], gathered: Sequence[Evidence], run: Training) -> None:
        evidence = Evidence(*map(torch.cat, zip(*gathered, strict=True)))
        self.centre, self.spread = evidence.figures.mean(0), evidence.figures.std(0, correction=0) + 0.01
        # With fewer candidates than landmarks, some are taken twice.
        chosen = torch.randperm(max(LANDMARKS, len(evidence.figures)))[:LANDMARKS] % len(evidence.figures)
        self.landmarks = self._standardise(evidence.figures[chosen]) * self.stretch
        features = self._expand(evidence)
        kernel = slice(len(self.centre), len(self.centre) + LANDMARKS)
        values, axes = torch.linalg.eigh(features[chosen, kernel].double())
        whitening = (KERNEL_PRIOR * axes * (values.clamp(min=0) + 0.01).rsqrt()).float()
        features[:, kernel] = features[:, kernel] @ whitening

        # Each context gets an offset, since an easy context lifts all its candidates alike.
        owners = torch.repeat_interleave(torch.tensor([len(row["candidates"]) for row in rows]))
        shapes = self.dense.shape, self.wording.shape, self.bilinear.shape, (len(rows),)
        *weights, offsets = unknowns = [torch.zeros(shape, requires_grad=True) for shape in shapes]
        targets = torch.tensor([target for row in rows for target in targets_of(row)])
        targets = (targets - targets.min()) / (targets.max() - targets.min()).clamp(min=1e-9)
        optimiser = torch.optim.LBFGS(
            unknowns,
            max_iter=ITERATIONS,
            tolerance_change=1e-3,
            history_size=8,
            line_search_fn="strong_wolfe",
        )
        progress = Reporter(run.report, "combining", ITERATIONS)

        def cost() -> Tensor:
            optimiser.zero_grad()
            logits = _logits(features, evidence, *weights) + CONTEXT_PRIOR * offsets.index_select(0, owners)
            loss = binary_cross_entropy_with_logits(logits, targets, reduction="sum")
            loss = loss + sum(each.square().sum() for each in unknowns) / 2
            loss.backward()
            progress.advance(1)
            return loss.detach()

        optimiser.step(cost)
        self.dense, self.wording, self.bilinear = (each.detach() for each in weights)
        self.dense[kernel] = whitening @ self.dense[kernel]

    def _standardise(self, figures: Tensor) -> Tensor:
        return ((figures - self.centre) / self.spread).clamp(-6, 6)

    def _expand(self, evidence: Evidence) -> Tensor:
        figures = self._standardise(evidence.figures)
        nearness = (-torch.cdist(figures * self.stretch, self.landmarks).square()).exp()
        return torch.cat(
            [figures * self.priors, nearness, normalize(evidence.replies * evidence.turns)], dim=1
        )


def _logits(features: Tensor, evidence: Evidence, dense: Tensor, wording: Tensor, bilinear: Tensor) -> Tensor:
    # A constant beside each vector lets the product of the two hold each of them alone too.
    replies, turns = (pad(each, (0, 1), value=0.4) for each in (evidence.replies, evidence.turns))
    paired = ((replies @ bilinear) * turns).sum(1)
    terms = wording.index_select(0, evidence.slots) * evidence.values
    worded = torch.segment_reduce(terms, "sum", lengths=evidence.sizes)
    return features @ dense + WORDING_PRIOR * worded + VECTOR_PRIOR * paired
