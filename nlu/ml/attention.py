"""The context vectors of Nagai et al.'s equations 6 and 7."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class RecurrentAttention(nn.Module):
    """c(i) = Σ α(i,k) h(k), where α(i,·) is the softmax of g(h(i−1), c(i−1), h(k)) and h(0) = c(0) = 0."""

    def __init__(self, inputs: int, size: int, span: int) -> None:
        super().__init__()
        self.span = span
        # The hidden layer of g, in three parts: only the one for c has to wait for the step before.
        self.from_state = nn.Linear(inputs, size)
        self.from_context = nn.Linear(inputs, size, bias=False)
        self.from_key = nn.Linear(inputs, size, bias=False)
        self.energy = nn.Linear(size, 1, bias=False)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        """`states` is (batch, words, inputs), and `present` is false on padding."""
        batch, words, width = states.shape
        # The cost is quadratic, so a long text becomes blocks that attend within themselves, side by side.
        span = min(self.span, words)
        blocks = F.pad(states, (0, 0, 0, -words % span)).reshape(-1, span, width)
        absent = ~F.pad(present, (0, -words % span)).reshape(-1, span)
        return self._attend(blocks, absent).reshape(batch, -1, width)[:, :words]

    def _attend(self, states: Tensor, absent: Tensor) -> Tensor:
        keys = self.from_key(states)
        contexts = [torch.zeros_like(states[:, :1])]
        for query in self.from_state(F.pad(states, (0, 0, 1, -1))).split(1, dim=1):
            energies = self.energy(torch.tanh(query + self.from_context(contexts[-1]) + keys))[..., 0]
            # Finite, so that a block of nothing but padding gives no NaN.
            weights = energies.masked_fill(absent, torch.finfo(energies.dtype).min).softmax(-1)
            contexts.append(weights[:, None] @ states)
        return torch.cat(contexts[1:], dim=1)
