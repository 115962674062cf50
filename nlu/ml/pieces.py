"""An encoder's subwords, read in windows and gathered into morphemes."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from annotation.ml.encoder import Encoder, Framed
from nlu.domain.rows import Row

WINDOW = 128
WINDOWS_AT_ONCE = 16


class Reading(NamedTuple):
    windows: list[Framed]
    words: list[list[int]]
    """For each word, the pieces that overlap it, as places in the windows laid end to end."""

    @property
    def size(self) -> int:
        return sum(len(window.ids) for window in self.windows)


def cut(encoder: Encoder, row: Row) -> Reading:
    """The text is split as in pretraining, so a piece may reach over several words."""
    ids, offsets = encoder.split(row["text"])
    room = min(WINDOW, encoder.room)
    windows = [encoder.frame(ids[at : at + room]) for at in range(0, max(1, len(ids)), room)]
    places = [at // room * len(windows[0].ids) + encoder.lead + at % room for at in range(len(ids))]
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    words = [places[bisect_right(ends, start) : bisect_left(starts, end)] for start, end in row["tokens"]]
    return Reading(windows, words or [[]])


def read_words(encoder: Encoder, batch: Sequence[Reading]) -> tuple[Tensor, Tensor]:
    """The mean state of each text, (batch, width), and of each of its words, (batch, words, width)."""
    states = _states(encoder, [window for each in batch for window in each.windows])
    texts: list[Sequence[int]] = []
    words: list[Sequence[int]] = []
    first = 0
    for each in batch:
        texts.append(range(first, first + each.size))
        words += [[first + place for place in word] for word in each.words]
        first += each.size
    by_text = _means(states, words).split([len(each.words) for each in batch])
    return _means(states, texts), pad_sequence(list(by_text), batch_first=True)


def _states(encoder: Encoder, windows: list[Framed]) -> Tensor:
    """(pieces, width), without padding."""

    def run(some: list[Framed]) -> Tensor:
        states, present = encoder(some)
        return states[present].float()

    if len(windows) * max(len(each.ids) for each in windows) <= 2 * WINDOWS_AT_ONCE * WINDOW:
        return run(windows)
    # A very long text would fill the memory, so the backward pass redoes its windows a few at a time.
    groups = [windows[at : at + WINDOWS_AT_ONCE] for at in range(0, len(windows), WINDOWS_AT_ONCE)]
    anchor = torch.empty(0, device=encoder.model.device)  # tells checkpoint whose dropout to repeat
    return torch.cat(
        [checkpoint(lambda some, _: run(some), each, anchor, use_reentrant=False) for each in groups]
    )


def _means(states: Tensor, bags: list[Sequence[int]]) -> Tensor:
    places = torch.tensor(list(chain.from_iterable(bags)), dtype=torch.long, device=states.device)
    starts = torch.tensor([0, *map(len, bags[:-1])], device=states.device).cumsum(0)
    return F.embedding_bag(places, states, starts, mode="mean")
