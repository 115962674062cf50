"""`accurate`: a blend of a fine-tuned encoder and a combiner that reads the same encoder as it came.

Fine-tuning needs much data and the combiner little, so the amount of data and dev set their shares.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import normalize

from annotation.core import Json
from annotation.core.child_messages import Summary
from annotation.ml.encoder import fetch_encoder
from annotation.ml.events import Reporter
from annotation.ml.loop import fit
from annotation.ml.model import Model, Training
from annotation.ml.phases import phase
from annotation.ml.vocabulary import pad
from ranking.domain.params.recommended import ACCURATE, AccurateParams
from ranking.domain.rows import Row
from ranking.ml.combiner import Combiner, Evidence, gather, sample
from ranking.ml.grams import GramTable, grams_of
from ranking.ml.lists import Context, Words
from ranking.ml.ranker import Ranker, as_rows, targets_of
from ranking.ml.tuned import TunedRanker

DEPTHS = (0.25, 0.5, 0.75, 1.0)
"""Where the encoder is read, as shares of its layers. The low ones match words, and the high ones meaning."""
PAIRED_DEPTH = 2
MATCHED_TURNS = 3
MAX_GRAMS = 100_000
EVEN_AT = 30_000
"""With this many training candidates, the two parts are expected to be equally good."""
SHARE_PRIOR = 25


class Accurate(Ranker):
    centres: Tensor
    share: Tensor
    """The fine-tuned score's share of the blend."""

    def __init__(self, params: AccurateParams, config: Json) -> None:
        super().__init__(params, config)
        self.tuned = TunedRanker(params, config)
        width = self.tuned.encoder.width
        self.original = nn.ParameterList(each.clone() for each in self._changing().values()).requires_grad_(
            False
        )
        self.table = GramTable(config["grams"])
        self.combiner = Combiner(len(DEPTHS) * (MATCHED_TURNS + 1), width)
        self.register_buffer("centres", torch.zeros(len(DEPTHS), width))
        self.register_buffer("share", torch.zeros(()))

    def score_each(self, rows: Sequence[Row]) -> Iterator[tuple[int, list[float]]]:
        examples = [self.tuned.encode(row) for row in rows]
        for places in self.tuned.batches(examples):
            general, tuned = self._score_both([rows[at] for at in places], [examples[at] for at in places])
            for at, scores in zip(places, general.lerp(tuned, self.share.item()).tolist(), strict=True):
                yield at, scores[: len(rows[at]["candidates"])]

    @torch.no_grad()
    def fit_combiner(self, run: Training) -> None:
        """Fit the combiner. It comes before fine-tuning, since it also puts the pretrained weights aside."""
        for kept, weight in zip(self.original, self._changing().values(), strict=True):
            kept.copy_(weight)
        rows = sample(run)
        examples = [self.tuned.encode(row) for row in rows]
        chunks = self.tuned.chunks(examples)
        progress = Reporter(phase(run, 0, 0.8).report, "reading", len(chunks))
        vectors: dict[Words, Tensor] = {}
        for chunk in chunks:
            vectors |= self._read(chunk)
            progress.advance(1)
        centres = torch.stack(list(vectors.values())).mean(0)
        self.centres.copy_(centres)
        vectors = {words: vector - centres for words, vector in vectors.items()}
        gathered = [self._gather(*each, vectors) for each in zip(rows, examples, strict=True)]
        with torch.enable_grad():
            self.combiner.fit(rows, gathered, phase(run, 0.8, 1))

    @torch.no_grad()
    def fit_share(self, run: Training) -> None:
        """The share with the least loss on dev. A small dev set moves it only a little from the expected."""
        dev = run.snapshot.dev
        examples = [self.tuned.encode(row) for row in dev]
        shares = torch.linspace(0, 1, 21)
        candidates = sum(len(row["candidates"]) for row in run.snapshot.train)
        losses = SHARE_PRIOR * (shares - candidates / (candidates + EVEN_AT)) ** 2
        progress = Reporter(run.report, "combining", len(dev))
        for places in self.tuned.batches(examples):
            batch = [examples[at] for at in places]
            general, tuned = self._score_both([dev[at] for at in places], batch)
            blends = [general.lerp(tuned, share) for share in shares]
            losses += len(batch) * torch.stack([self.tuned.graded_loss(each, batch) for each in blends])
            progress.advance(len(batch))
        self.share.copy_(shares[losses.argmin()])

    def _score_both(self, rows: Sequence[Row], batch: Sequence[Context]) -> tuple[Tensor, Tensor]:
        vectors = {
            words: vector for chunk in self.tuned.chunks(batch) for words, vector in self._read(chunk).items()
        }
        general = [self.combiner(self._gather(*each, vectors)) for each in zip(rows, batch, strict=True)]
        return as_rows(torch.cat(general), [len(each) for each in general]), self.tuned.score_batch(
            batch
        ).cpu()

    def _changing(self) -> dict[str, Tensor]:
        return {
            name: each for name, each in self.tuned.encoder.model.named_parameters() if each.requires_grad
        }

    def _read(self, chunk: list[Words]) -> dict[Words, Tensor]:
        """Each utterance's mean state at each depth, under the pretrained weights, less that of train."""
        encoder, device = self.tuned.encoder, self.tuned.device
        framed = [encoder.frame(words).ids for words in chunk]
        ids = pad(framed, device, encoder.model.config.pad_token_id or 0)
        present = pad([[1] * len(each) for each in framed], device)
        inputs = {"input_ids": ids, "attention_mask": present, "output_hidden_states": True}
        weights = dict(zip(self._changing(), self.original, strict=True))
        layers = functional_call(encoder.model, weights, kwargs=inputs).hidden_states
        states = torch.stack([layers[round(depth * (len(layers) - 1))] for depth in DEPTHS], dim=1)
        means = (states * present[:, None, :, None]).sum(2) / present.sum(1)[:, None, None]
        return dict(zip(chunk, (means - self.centres).cpu(), strict=True))

    def _gather(self, row: Row, example: Context, vectors: dict[Words, Tensor]) -> Evidence:
        latest = (example.turns[:1] * MATCHED_TURNS + example.turns)[: -1 - MATCHED_TURNS : -1]
        said = torch.stack([vectors[each] for each in latest + [reply.words for reply in example.replies]])
        turns, replies = normalize(said, dim=-1).split([len(latest), len(example.replies)])
        views = torch.cat([turns, normalize(turns.sum(0, keepdim=True), dim=-1)])
        matches = torch.einsum("rdw,vdw->rvd", replies, views).flatten(1)
        return gather(row, self.table, matches, torch.cat([turns[:1], replies])[:, PAIRED_DEPTH])


ARCHITECTURE = ACCURATE.architecture
PARAMS = AccurateParams
MODEL = Accurate


def train(params: AccurateParams, run: Training) -> tuple[Model, Summary]:
    rows, pretrained = run.snapshot.train, fetch_encoder(params.encoder)
    said = {each["text"]: each for row in rows for each in row["turns"] + row["candidates"]}
    table = GramTable.count([grams_of(each) for each in said.values()], MAX_GRAMS)
    targets = [target for row in rows for target in targets_of(row)]
    config = {"encoder": pretrained.config, "grams": table.size, "score_range": [min(targets), max(targets)]}
    model = Accurate(params, config)
    model.table = table
    model.tuned.encoder.start_from(pretrained)
    del pretrained
    model.to(run.device).eval().fit_combiner(phase(run, 0, 0.3))
    summary = fit(model.tuned, phase(run, 0.3, 0.95))
    model.eval().fit_share(phase(run, 0.95, 1))
    model.calibrate(run)
    return model, summary
