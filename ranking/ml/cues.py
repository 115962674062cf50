"""Features of a reply that need no training: its form, its wording, and what it shares with the context."""

import math
from collections.abc import Sequence

import numpy as np

from ranking.domain.rows import Utterance
from ranking.ml.grams import ENDING, FAMILIES, WORD, GramTable, family_of, grams_of

TURNS = 6
_VIEWS = [[0], [1], [2], [1, 3, 5], [0, 1, 2, 3, 4, 5]]
"""Parts of the context, counted back from its last turn. The odd turns are the replier's own."""
_TRAITS = 8
CUES = len(FAMILIES) * (len(_VIEWS) + 3) + 4 * _TRAITS + 4
_SLOT_BITS = 20
SLOTS = 2**_SLOT_BITS
_PAIRED = 24
"""How many words and endings of each text take part in pairs: the commonest, which training meets again."""


def cues_of(
    turns: Sequence[Utterance], replies: Sequence[Utterance], grams: list[np.ndarray], table: GramTable
) -> np.ndarray:
    """(replies, CUES). A reply's cues do not depend on the other replies."""
    latest = list(reversed(turns[-TURNS:]))
    said = [grams_of(turn) for turn in latest]
    own = np.array([_traits(reply) for reply in replies])
    user = np.array(_traits(latest[0]))
    earlier = np.mean([_traits(turn) for turn in latest[1::2] or latest], axis=0)
    context = np.tile([*user, math.log(len(turns))], (len(replies), 1))
    overlaps = _overlaps(said, grams, table)
    parts = [overlaps, own, abs(own - user), abs(own - earlier), context, own[:, 1:3] * user[1]]
    return np.column_stack([*parts, own[:, 0] ** 2]).astype(np.float32)


def wording_of(last: np.ndarray, replies: list[np.ndarray], table: GramTable) -> tuple[np.ndarray, ...]:
    """(sizes, slots, values) of hashed n-grams of each reply, words of the last turn, and their pairs."""

    def weigh(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        numbers = table.find(keys)
        known = numbers < table.size
        keys, rare = keys[known], table.rarity.numpy()[numbers[known]]
        words = np.flatnonzero((family_of(keys) == WORD) | (family_of(keys) == ENDING))
        words = words[rare[words].argsort(kind="stable")[:_PAIRED]]
        return keys.view(np.uint32), _unit(rare), keys[words].view(np.uint32), _unit(rare[words])

    _, _, heard_words, heard_weights = weigh(last)
    keys, values = [], []
    for said, said_values, words, weights in map(weigh, replies):
        pairs = words[:, None] * np.uint32(0x85EBCA6B) ^ heard_words
        keys.append(np.concatenate([said, ~heard_words, pairs.ravel()]))
        values.append(
            np.concatenate([said_values, heard_weights / 2, np.outer(weights, heard_weights).ravel()])
        )
    slots = np.concatenate(keys) * np.uint32(0x9E3779B1) >> np.uint32(32 - _SLOT_BITS)
    return np.array([len(each) for each in keys]), slots.astype(np.int32), np.concatenate(values)


def _unit(values: np.ndarray) -> np.ndarray:
    return values / np.sqrt(values @ values + 1e-9)


def _traits(utterance: Utterance) -> list[float]:
    text, words = utterance["text"], utterance["words"] or [""]
    pairs = list(zip(["", *words], words, strict=False))
    return [
        math.log1p(len(text)),
        "?" in words,
        words[-1] == "?",
        "!" in words,
        math.log1p(sum(word in (".", "。", "!", "?") for word in words)),
        words[-1].isalnum(),
        1 - len(set(words)) / len(words),
        1 - len(set(pairs)) / len(pairs),
    ]


def _overlaps(said: list[np.ndarray], replies: list[np.ndarray], table: GramTable) -> np.ndarray:
    """For each family of n-grams: cosines with each view, and the share, weight and rarity of the reply's."""
    rarity, families = table.rarity.numpy(), len(FAMILIES)
    keys = np.concatenate(replies)
    cells = families * np.arange(len(replies)).repeat([len(each) for each in replies]) + family_of(keys)
    rare = rarity[table.find(keys)]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(cells, values, families * len(replies)).reshape(-1, families)

    weight = total(rare**2) + 1e-6
    cosines = []
    for view in _VIEWS:
        heard = np.unique(np.concatenate([keys[:0], *(said[at] for at in view if at < len(said))]))
        heard_weight = np.bincount(family_of(heard), rarity[table.find(heard)] ** 2, families) + 1e-6
        shared = np.isin(keys, heard, kind="sort")
        cosines.append(total(shared * rare**2) / np.sqrt(weight * heard_weight))
    count = total(np.ones(len(keys))) + 1e-6
    # The root spreads out the many small cosines. `shared` is now that of the whole context.
    return np.sqrt(np.hstack([*cosines, total(shared) / count, total(shared * rare**6), weight / count]))
