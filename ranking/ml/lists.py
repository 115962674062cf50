"""Contexts as numbers, and the lists of replies that a step of training ranks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch

from ranking.domain.rows import Row, Utterance
from ranking.ml.losses import BORROWED

Words = tuple[int, ...]


class Reply(NamedTuple):
    words: Words
    target: float
    correct: bool


class Context(NamedTuple):
    turns: list[Words]
    replies: list[Reply]


def encode_context(row: Row, encode: Callable[[Utterance], Words], max_turns: int, max_words: int) -> Context:
    def words(utterance: Utterance) -> Words:
        return encode(utterance)[:max_words]

    replies = [
        Reply(words(each), each.get("score") or 0.0, bool(each.get("correct"))) for each in row["candidates"]
    ]
    return Context([words(turn) for turn in row["turns"][-max_turns:]], replies)


def draw_lists(batch: Sequence[Context], size: int, negatives: int) -> list[Context]:
    """For each context: its best reply first, others of its own up to `size`, then borrowed negatives.

    Those are the best replies to other contexts. They are cheap, since they are encoded anyway, but they
    can be presumed worse only than a reply that is correct.
    """
    drawn = [_draw(context.replies, size) for context in batch]
    lists = []
    for at, (context, replies) in enumerate(zip(batch, drawn, strict=True)):
        if replies[0].correct:
            own = {reply.words for reply in context.replies}
            others = dict.fromkeys(other[0].words for other in drawn[at + 1 :] + drawn[:at])
            borrowed = [Reply(words, BORROWED, False) for words in others if words not in own]
            replies = replies + borrowed[:negatives]
        lists.append(Context(context.turns, replies))
    return lists


def _draw(replies: list[Reply], size: int) -> list[Reply]:
    shuffled = [replies[at] for at in torch.randperm(len(replies)).tolist()]
    best = max(range(len(shuffled)), key=lambda at: shuffled[at].target)
    return [shuffled.pop(best), *shuffled][:size]
