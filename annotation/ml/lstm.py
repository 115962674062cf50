"""LSTMs over padded batches. On a CPU that is faster than packed sequences."""

import torch
from torch import Tensor, nn


def _make_lstm(inputs: int, size: int, layers: int, dropout: float) -> nn.LSTM:
    """An LSTM that keeps the scale of its input. With torch's own start it fades in a deep stack."""
    lstm = nn.LSTM(inputs, size, layers, batch_first=True, dropout=dropout if layers > 1 else 0)
    with torch.no_grad():
        for name, weight in lstm.named_parameters():
            if name.startswith("weight_ih"):
                weight.normal_(std=weight.shape[1] ** -0.5)
            elif name.startswith("bias"):
                weight.zero_()
            if name.startswith("bias_ih"):
                weight[size : 2 * size] = 1  # the forget gates start open
    return lstm


class TwoWayLstm(nn.Module):
    """A forward and a backward LSTM, which share nothing and never read padding before a word."""

    def __init__(self, inputs: int, size: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.forwards = _make_lstm(inputs, size, layers, dropout)
        self.backwards = _make_lstm(inputs, size, layers, dropout)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Both states at each word: (batch, words, 2 × size)."""
        back = _reverse(self.backwards(_reverse(words, lengths))[0], lengths)
        return torch.cat([self.forwards(words)[0], back], dim=-1)

    def summarise(self, words: Tensor, lengths: Tensor) -> Tensor:
        """The last output of each direction: (batch, 2 × size)."""
        last = (torch.arange(len(words), device=words.device), lengths - 1)
        return torch.cat(
            [self.forwards(words)[0][last], self.backwards(_reverse(words, lengths))[0][last]], -1
        )


def _reverse(rows: Tensor, lengths: Tensor) -> Tensor:
    """Turn each row round within its own length; the padding stays on the right."""
    order = (lengths[:, None] - 1 - torch.arange(rows.shape[1], device=rows.device)) % rows.shape[1]
    return rows.gather(1, order[..., None].expand_as(rows))
