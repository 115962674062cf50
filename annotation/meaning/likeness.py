"""The texts that are most like a sentence. It keeps no index, so it is never out of date.

Shared characters narrow all texts down to a few hundred, and only those are cut into words.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from annotation.files.general_vectors import is_japanese
from annotation.meaning.vectors import word_meanings

_ECHOED, _ECHO_GRAMS = 30, 60


class Spellings:
    """Texts as one array of characters. Like the sentence sought, they must be in the `searchable` form."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.lengths = texts, np.fromiter(map(len, texts), np.int32, len(texts)) + 1
        self.codes = np.frombuffer("\n".join([*texts, ""]).encode("utf-32-le"), np.uint32)
        self.rows = np.repeat(np.arange(len(texts), dtype=np.int32), self.lengths)

    def likeness(self, sentence: str) -> np.ndarray:
        """About 1 for the same text, and 0 for one that shares nothing with it or its nearest."""
        direct = self._overlap(dict.fromkeys(_grams(sentence), 1.0))
        # What its nearest have in common finds the texts that say it in other words.
        nearest = [self.texts[row] for row in best(direct, _ECHOED)]
        common = Counter(gram for text in nearest for gram in _grams(text)).most_common(_ECHO_GRAMS)
        return (direct + self._overlap({gram: count / len(nearest) for gram, count in common})) / 2

    def _overlap(self, weights: dict[str, float]) -> np.ndarray:
        """The share of these one- and two-character grams that each text has. Rare ones count most."""
        letters = {letter: number for number, letter in enumerate(sorted(set("".join(weights))), 1)}
        numbers = np.zeros(0x110000, np.int16)
        numbers[list(map(ord, letters))] = list(letters.values())
        found = numbers[self.codes]
        places = np.argsort(found, kind="stable")
        ends = np.bincount(found, minlength=len(letters) + 1).cumsum()
        sums, whole = np.zeros(len(self.texts)), 1e-9
        for gram, weight in weights.items():
            at = places[ends[letters[gram[0]] - 1] : ends[letters[gram[0]]]]
            rows = self.rows[at[found[at + 1] == letters[gram[1]]] if gram[1:] else at]
            if len(rows):
                worth = weight * np.log(1 + len(self.texts) / len(rows))
                sums[rows] += worth  # once for a row that comes twice
                whole += worth
        return sums / whole / (0.7 + 0.3 * self.lengths / max(1, self.lengths.mean()))


def best(scores: np.ndarray, count: int) -> list[int]:
    """The places of the highest that are above 0, from the top."""
    places = np.argsort(-scores, kind="stable")[:count]
    return places[scores[places] > 0].tolist()


def with_meaning(sentence: str, texts: Sequence[str], spelled: np.ndarray, cache: Path) -> np.ndarray:
    """The likeness of a few texts, from that of their spelling and the general vectors of their words."""
    if not is_japanese([sentence, *texts]):
        return spelled
    vectors = word_meanings([sentence, *texts], cache, by_rarity=False)
    return spelled + (1 + vectors[1:] @ vectors[0]) / 2


def _grams(text: str) -> Iterable[str]:
    pairs = map(str.__add__, text, text[1:])
    return dict.fromkeys(gram for gram in (*text, *pairs) if gram.strip())
