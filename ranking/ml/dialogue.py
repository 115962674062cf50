"""The paper's second RNN (2.2): two LSTM layers over (user, system) pairs, two ReLU layers and a score."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

State = tuple[Tensor, Tensor]
"""The output and the cell of one LSTM layer, with a row for each context."""


class DialogueRanker(nn.Module):
    def __init__(self, utterance_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.first = nn.LSTMCell(2 * utterance_size, size)
        self.second = nn.LSTMCell(size, size)
        self.head = nn.Sequential(
            *(nn.Dropout(dropout), nn.Linear(size, size), nn.ReLU()),
            *(nn.Dropout(dropout), nn.Linear(size, size), nn.ReLU()),
            *(nn.Dropout(dropout), nn.Linear(size, 1)),
        )
        self._initialise()

    def read(self, pairs: Tensor, present: Tensor) -> tuple[State, State]:
        """The state after the pairs before the last, (contexts, pairs, features), padded on the left."""
        zeros = pairs.new_zeros(len(pairs), self.first.hidden_size)
        first = second = (zeros, zeros)
        for pair, here in zip(pairs.unbind(1), present[..., None].unbind(1), strict=True):
            output, cell = self.first(self.dropout(pair), first)
            first = (output * here, cell * here)
            output, cell = self.second(self.dropout(output), second)
            second = (output * here, cell * here)
        return first, second

    def forward(self, state: tuple[State, State], users: Tensor, replies: Tensor, pairs: Tensor) -> Tensor:
        """Score last pairs, each given as (a row of `users` and of `state`, a row of `replies`).

        This is one more step of the two cells, written out so that what depends only on the context, or
        only on the reply, is multiplied once and not once for each pair.
        """
        context, reply = pairs.unbind(1)
        for_user, for_reply = self.first.weight_ih.chunk(2, dim=1)
        gates = linear(self.dropout(users), for_user).index_select(0, context)
        gates = gates + linear(self.dropout(replies), for_reply).index_select(0, reply)
        output = _step(self.first, gates, state[0], context)
        output = _step(self.second, linear(self.dropout(output), self.second.weight_ih), state[1], context)
        return self.head(output)[:, 0].float()

    @torch.no_grad()
    def _initialise(self) -> None:
        """Keep the scale of the signal from layer to layer; with torch's own start it fades."""
        for cell in (self.first, self.second):
            cell.weight_ih.normal_(std=cell.input_size**-0.5)
            cell.bias_ih.zero_()
            cell.bias_hh.zero_()
        for layer in self.head:
            if isinstance(layer, nn.Linear):
                nn.init.kaiming_normal_(layer.weight)
                layer.bias.zero_()
        self.second.weight_ih.chunk(4)[2].mul_(4)  # makes up for two half-closed gates


def _step(layer: nn.LSTMCell, from_input: Tensor, state: State, context: Tensor) -> Tensor:
    output, cell = state
    from_state = linear(output, layer.weight_hh, layer.bias_ih + layer.bias_hh)
    gate, forget, value, show = (from_input + from_state.index_select(0, context)).chunk(4, dim=1)
    cell = forget.sigmoid() * cell.index_select(0, context) + gate.sigmoid() * value.tanh()
    return show.sigmoid() * cell.tanh()
