"""Finding listed phrases in an utterance, in any width, case, spacing or kana type."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, NotRequired, TypedDict

from annotation.core.search import searchable
from nlu.domain.rows import Input
from nlu.domain.spans import Offsets

ANY_SLOT = "*"
"""Stands for the slot of a synonym, which gives its value to whichever slot is predicted."""
PARTICLE = re.compile("から|まで|より|って|です|[のにへでをはがとも]")
PARTICLE_BEFORE = re.compile(f"(?:{PARTICLE.pattern})$")
SHORTEST_IN_A_WORD = 3

BySlot = dict[str, dict[str, str]]
"""For each slot, a text for each key."""


class Frozen(TypedDict):
    """A project's dictionaries, as a snapshot and a model carry them."""

    listed: BySlot
    """The phrases that are evidence for a model."""
    tagged: BySlot
    """Those that were taken from train. A model that took them for evidence would trust them blindly."""
    values: BySlot
    """Where a phrase is not its own value."""
    samples: NotRequired[dict[str, list[Input]]]
    """Some listed phrases of each slot, tokenised for training."""
    kindred: NotRequired[dict[str, list[str]]]
    """For a listed slot, those without a list for which its phrases are evidence too. A model learns them."""


class Match(NamedTuple):
    start: int
    end: int
    key: str


def key_of(phrase: str) -> str:
    """The form in which phrases are compared."""
    return "".join(map(_folded, phrase))


@lru_cache(maxsize=20_000)
def _folded(character: str) -> str:
    return unicodedata.normalize("NFD", searchable(character))  # so that ｶﾞ, in two characters, is ガ


def stretches(text: str, tokens: Offsets, longest: int) -> Iterator[Match]:
    """All that could be a phrase: whole words, so that 京都 is not found in 東京都.

    The tokeniser often joins a name that it does not know to a particle, as in しぶ|やま|で, so a particle
    counts as an edge too.
    """
    folded = list(map(_folded, text))
    flat, places = "".join(folded), [0, *accumulate(map(len, folded))]
    within = {at for start, end in tokens for at in range(start + 1, end)}
    starts = {start for start, _ in tokens} | {
        at for at in within if PARTICLE_BEFORE.search(text, at - 2, at)
    }
    ends = {end for _, end in tokens} | {at for at in within if PARTICLE.match(text, at)}
    for start in sorted(starts):
        for end in range(start + 1, len(text) + 1):
            if places[end] - places[start] > longest:
                break
            if end in ends and (end - start >= SHORTEST_IN_A_WORD or not (start in within or end in within)):
                yield Match(start, end, flat[places[start] : places[end]])


def known(found: Iterable[Match], keys: Container[str]) -> list[Match]:
    """Those that are listed and overlap no longer one, in the order of the text."""
    chosen: list[Match] = []
    taken: set[int] = set()
    for match in sorted((each for each in found if each.key in keys), key=lambda each: each.start - each.end):
        if taken.isdisjoint(range(match.start, match.end)):
            taken.update(range(match.start, match.end))
            chosen.append(match)
    return sorted(chosen)


class Dictionary:
    """What a model looks up. The time that it takes does not depend on the number of phrases."""

    def __init__(self, frozen: Frozen | None) -> None:
        self.frozen = frozen or Frozen(listed={}, tagged={}, values={})
        self._keys = {key for phrases in self.frozen["listed"].values() for key in phrases}
        self._longest = max(map(len, self._keys), default=0)
        self.listed_under = {each: slot for slot in self.frozen["listed"] for each in self.with_kindred(slot)}

    def find(self, text: str, tokens: Offsets) -> list[Match]:
        return known(stretches(text, tokens, self._longest), self._keys) if self._keys else []

    def slots_of(self, match: Match) -> list[str]:
        listed = [slot for slot, phrases in self.frozen["listed"].items() if match.key in phrases]
        return [each for slot in listed for each in self.with_kindred(slot)]

    def with_kindred(self, slot: str) -> list[str]:
        return [slot, *self.frozen.get("kindred", {}).get(slot, ())]

    def value(self, slot: str, said: str) -> str | None:
        key, frozen = key_of(said), self.frozen
        sources: list[Mapping[str, str]] = [
            *(frozen["values"].get(name, {}) for name in (slot, ANY_SLOT)),
            *(phrases.get(slot, {}) for phrases in (frozen["listed"], frozen["tagged"])),
        ]
        return next((each[key] for each in sources if key in each), None)
