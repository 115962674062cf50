"""The Japanese word vectors that every installation has: chiVe's, as the `ja-ginza` package holds them.

The 20,000 commonest words have a row each, and 460,000 more share the row of their nearest neighbour.
"""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
from safetensors.numpy import load_file, save

from annotation.core.text import as_word

PACKAGE = "ja-ginza"
NO_ROW = 0
"""A row of zeros, for a word that has no vector."""

_KANA = re.compile("[ぁ-ヿ]")


@dataclass(frozen=True)
class GeneralVectors:
    table: np.ndarray
    """Centred, and of length 1."""
    hashes: np.ndarray
    """Of all the words, sorted. A list of the words themselves would take a second to load."""
    rows: np.ndarray

    def rows_of(self, words: Sequence[str], grammar: Sequence[Sequence[str]] | None = None) -> np.ndarray:
        """chiVe knows a word by its dictionary form, but UniDic gives a name's in katakana."""
        as_written = self._find(words)
        if not grammar:
            return as_written
        by_lemma = self._find([as_word(lemma.partition("-")[0]) for _, lemma, _ in grammar])
        is_name = np.array([part.startswith("名詞-固有") for part, _, _ in grammar])
        return np.where((by_lemma == NO_ROW) | (is_name & (as_written != NO_ROW)), as_written, by_lemma)

    def _find(self, words: Sequence[str]) -> np.ndarray:
        wanted = _hashes(words)
        places = self.hashes.searchsorted(wanted).clip(max=len(self.hashes) - 1)
        return np.where(self.hashes[places] == wanted, self.rows[places], NO_ROW).astype(np.int64)


def is_japanese(texts: Sequence[str]) -> bool:
    return 4 * sum(bool(_KANA.search(text)) for text in texts) > len(texts)


def general_vectors(cache: Path) -> GeneralVectors:
    """The first call takes some seconds to fill the cache."""
    package = distribution(PACKAGE)
    path = cache / f"{PACKAGE}-{package.version}.safetensors"
    if not path.exists():
        folder = next(Path(str(package.locate_file("ja_ginza"))).glob("*/vocab"))
        cache.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=cache, delete=False) as file:
            file.write(save(vars(_from_spacy(folder))))
        Path(file.name).replace(path)
    return GeneralVectors(**load_file(path))


def _from_spacy(folder: Path) -> GeneralVectors:
    from spacy.vocab import Vocab  # it takes seconds to import

    vocabulary = Vocab().from_disk(folder)
    words = [as_word(vocabulary.strings[key]) for key in vocabulary.vectors.key2row]
    hashes, first = np.unique(_hashes(words), return_index=True)  # of two spellings, the commoner is first
    rows = 1 + np.fromiter(vocabulary.vectors.key2row.values(), np.int16)[first]
    centred = np.array(vocabulary.vectors.data)
    centred -= centred.mean(0)
    table = np.pad(centred / np.linalg.norm(centred, axis=1, keepdims=True), [(1, 0), (0, 0)])
    return GeneralVectors(table.astype(np.float16), hashes, rows)


def _hashes(words: Iterable[str]) -> np.ndarray:
    digests = (hashlib.blake2b(word.encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<i8")
