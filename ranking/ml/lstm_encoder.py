"""Inaba and Takahashi's ranker (section 2)."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from annotation.domain import Json
from annotation.domain.vector_params import VectorParams
from annotation.ml.batches import by_length
from annotation.ml.loop import fit
from annotation.ml.lstm import TwoWayLstm
from annotation.ml.model import Model, Run
from annotation.ml.network import Network
from annotation.ml.vectors import Vectors, train_vectors
from annotation.ml.vocabulary import Vocabulary, pad
from ranking.domain.params import LSTM_ENCODER, LstmEncoderParams
from ranking.ml.losses import list_loss, pair_accuracy

K = dict(fb=3.0, copy=1, match=2.0, aux=0.0, whiten=0.5, unit=1, gain=1.0, through=1, temp=10.0)
Words = tuple[int, ...]


class Context(NamedTuple):
    turns: list[Words]
    replies: list[Words]
    ids: list[str]
    targets: list[float]
    correct: list[bool]


class DialogueRanker(nn.Module):
    def __init__(self, utterance: int, size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.first = nn.LSTMCell(2 * utterance, size)
        self.second = nn.LSTMCell(size, size)
        self.head = nn.Sequential(
            *(self.dropout, nn.Linear(size, size), nn.ReLU()),
            *(self.dropout, nn.Linear(size, size), nn.ReLU()),
            *(self.dropout, nn.Linear(size, 1)),
        )
        with torch.no_grad():
            for cell in (self.first, self.second):
                cell.weight_ih.normal_(std=K["gain"] * cell.input_size**-0.5)
                cell.bias_ih.zero_()
                cell.bias_hh.zero_()
            if K["through"]:
                self.second.weight_ih[2 * size : 3 * size].normal_(std=4 * size**-0.5)
                for layer in self.head:
                    if isinstance(layer, nn.Linear):
                        nn.init.kaiming_normal_(layer.weight)
                        layer.bias.zero_()
            if K["match"]:
                a = torch.randn(size // 2, utterance) * K["match"] * utterance**-0.5
                a = torch.cat([a, -a])
                w = self.first.weight_ih
                w[:size] = 0
                w[2 * size : 3 * size] = 0
                w[:size, :utterance] = a
                w[2 * size : 3 * size, utterance:] = a

    def read(self, pairs: Tensor, present: Tensor) -> list[Tensor]:
        state = [pairs.new_zeros(len(pairs), self.first.hidden_size)] * 4
        for pair, here in zip(pairs.unbind(1), present.unbind(1), strict=True):
            h1, c1 = self.first(self.dropout(pair), (state[0], state[1]))
            h2, c2 = self.second(self.dropout(h1), (state[2], state[3]))
            state = [part * here[:, None] for part in (h1, c1, h2, c2)]
        return state

    def forward(
        self, state: list[Tensor], user: Tensor, replies: Tensor, owner: Tensor, pick: Tensor
    ) -> Tensor:
        h1, c1, h2, c2 = state
        wu, wr = self.first.weight_ih.chunk(2, dim=1)
        lin = nn.functional.linear
        gates = lin(self.dropout(user), wu, self.first.bias_ih) + lin(
            h1, self.first.weight_hh, self.first.bias_hh
        )
        h = _step(
            gates.index_select(0, owner) + lin(self.dropout(replies), wr).index_select(0, pick),
            c1.index_select(0, owner),
        )
        gates = lin(h2, self.second.weight_hh, self.second.bias_hh).index_select(0, owner)
        h = _step(
            gates + lin(self.dropout(h), self.second.weight_ih, self.second.bias_ih),
            c2.index_select(0, owner),
        )
        return self.head(h)[:, 0].float()


def _step(gates: Tensor, cell: Tensor) -> Tensor:
    i, f, g, o = gates.chunk(4, -1)
    return o.sigmoid() * torch.tanh(f.sigmoid() * cell + i.sigmoid() * g.tanh())


class LstmEncoder(Network[Context]):
    params: LstmEncoderParams
    batch_words = 32768
    vectors: Tensor

    def __init__(self, params: LstmEncoderParams, config: Json) -> None:
        super().__init__(params, config)
        self.vocabulary = Vocabulary(config["words"])
        self.register_buffer("vectors", torch.zeros(1 + len(config["words"]), config["vector_size"]))
        self.dropout = nn.Dropout(params.dropout)
        self.user = TwoWayLstm(config["vector_size"], params.encoder_size, 2, params.dropout, K["fb"])
        self.system = TwoWayLstm(config["vector_size"], params.encoder_size, 2, params.dropout, K["fb"])
        if K["copy"]:
            self.system = copy.deepcopy(self.user)
        self.ranker = DialogueRanker(2 * params.encoder_size, params.ranker_size, params.dropout)

    def encode(self, row: Json) -> Context:
        def words(utterance: Json) -> Words:
            return self.vocabulary.encode(utterance["words"][: self.params.max_words])

        candidates = row["candidates"]
        return Context(
            [words(turn) for turn in row["turns"][-self.params.max_turns :]],
            [words(each) for each in candidates],
            [each["id"] for each in candidates],
            [each.get("score") or 0.0 for each in candidates],
            [bool(each.get("correct")) for each in candidates],
        )

    def length(self, example: Context) -> int:
        return sum(map(len, example.turns + example.replies))

    def _read(self, encoder: TwoWayLstm, utterances: list[Words]) -> Tensor:
        size = 40 if self.device.type == "cpu" else len(utterances)
        chunks = by_length([len(each) for each in utterances], size, self.batch_words)
        vectors = []
        for chunk in chunks:
            words = pad([utterances[at] for at in chunk], self.device)
            lengths = torch.tensor([len(utterances[at]) for at in chunk], device=self.device)
            vectors.append(encoder.summarise(self.dropout(self.vectors[words]), lengths))
        order = torch.tensor([at for chunk in chunks for at in chunk], device=self.device)
        return torch.cat(vectors)[order.argsort()]

    def forward(self, batch: Sequence[Context], lists: list[list[Words]]) -> Tensor:
        users = [each.turns[::-2][::-1] for each in batch]
        systems = [each.turns[-2::-2][::-1] for each in batch]
        un = {w: n for n, w in enumerate(dict.fromkeys(w for ws in users for w in ws), 1)}
        rn = {w: n for n, w in enumerate(dict.fromkeys(w for ws in lists + systems for w in ws), 1)}
        u = nn.functional.pad(self._read(self.user, list(un)), (0, 0, 1, 0))
        r = nn.functional.pad(self._read(self.system, list(rn)), (0, 0, 1, 0))
        ui = pad([[un[w] for w in ws[::-1]] for ws in users], self.device)
        steps = max(map(len, systems))
        ui = nn.functional.pad(ui, (0, steps + 1 - ui.shape[1]))
        si = pad([[rn[w] for w in ws[::-1]] for ws in systems], self.device).flip(1)
        state = self.ranker.read(torch.cat([u[ui[:, 1:].flip(1)], r[si]], -1), si > 0)
        picks = pad([[rn[w] for w in ws] for ws in lists], self.device)
        owner, column = picks.nonzero(as_tuple=True)
        scores = self.ranker(state, u[ui[:, 0]], r, owner, picks[owner, column])
        if self.training and K["aux"]:
            a = torch.cat([ui[:, 0], ui[:, 1:].flatten(), ui[:, :-1].flatten()])
            b = torch.cat([picks[:, 0], si.flip(1).flatten(), si.flip(1).flatten()])
            keep = (a > 0) & (b > 0)
            norm = nn.functional.normalize
            logits = K["temp"] * norm(u[a[keep]].float()) @ norm(r.float()).T
            self.aux = K["aux"] * nn.functional.cross_entropy(logits, b[keep])
        return scores.new_zeros(picks.shape).index_put((owner, column), scores)

    def loss(self, batch: Sequence[Context]) -> Tensor:
        self.aux = 0
        lists, targets = [], []
        for each in batch:
            order = list(range(len(each.replies)))
            if self.training:
                order = torch.randperm(len(order)).tolist()
                best = max(order, key=each.targets.__getitem__)
                order = [best, *(at for at in order if at != best)][: self.params.list_size]
            lists.append([each.replies[at] for at in order])
            targets.append([each.targets[at] for at in order])
        if self.training and self.params.negatives:
            best = [ws[0] for ws in lists] * 2
            for at, (ws, ts) in enumerate(zip(lists, targets)):
                more = [
                    w
                    for w in best[at + 1 : at + 1 + min(self.params.negatives, len(batch) - 1)]
                    if w != ws[0]
                ]
                ws += more
                ts += [-10.0] * len(more)
        scores = self(batch, lists)
        return list_loss(scores, pad(targets, self.device, -math.inf), 10).mean() + self.aux

    def predict_batch(self, batch: Sequence[Context]) -> list[Json]:
        scores = self(batch, [each.replies for each in batch]).tolist()
        return [{"scores": dict(zip(each.ids, row))} for each, row in zip(batch, scores)]

    def score(self, rows: Sequence[Json], predictions: Sequence[Json]) -> float:
        return pair_accuracy(rows, predictions)


ARCHITECTURE = LSTM_ENCODER.architecture
PARAMS = LstmEncoderParams
MODEL = LstmEncoder


def train(params: LstmEncoderParams, run: Run) -> tuple[Model, Json]:
    vectors = run.vectors or _own_vectors(params, run)
    network = LstmEncoder(params, {"words": vectors.words, "vector_size": vectors.table.shape[1]})
    t = torch.tensor(vectors.table)
    w = 1 / (torch.arange(len(t)) + 50.0)
    w = (w / w.sum())[:, None]
    t = t - (w * t).sum(0)
    if K["whiten"]:
        values, axes = torch.linalg.eigh(t.T @ (w * t))
        t = t @ axes * (values + 1e-3 * values.mean()) ** -K["whiten"]
    t = nn.functional.normalize(t) * t.shape[1] ** 0.5 if K["unit"] else t / (w * t * t).sum(0).mean().sqrt()
    network.vectors[1:] = t * K.get("scale", 1)
    return network, fit(network, run)


def _own_vectors(params: LstmEncoderParams, run: Run) -> Vectors:
    texts = {
        each["text"]: each["words"] for row in run.snapshot.train for each in row["turns"] + row["candidates"]
    }
    return train_vectors(
        texts.values, VectorParams(size=params.vector_size, min_count=1), run.seed, run.report
    )
