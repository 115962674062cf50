"""Texts as vectors that lie close where the texts mean much the same. It needs no download."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annotation.core.search import searchable
from annotation.core.tokens import Grammar, analyse
from annotation.files.general_vectors import general_vectors, is_japanese

OPENING = 200
"""The characters of a text that are read."""

_MOST_GRAMS, _WIDTH = 30_000, 200
_TOPICAL = ("名詞-普通", "形容詞", "形状詞", "接尾辞-名詞")
_LESS_TOPICAL = (
    "名詞",
    "動詞-一般",
    "代名詞",
    "副詞",
    "感動詞",
)  # a name or a number is rather a slot's value


def text_vectors(texts: Sequence[str], cache: Path, encoded: np.ndarray | None = None) -> np.ndarray:
    """A row of length 1 for each text. Rows of two calls cannot be compared.

    They join spelling, the general vectors if the texts are Japanese, and an encoder's rows if given.
    """
    if len(texts) < 2:
        return np.ones((len(texts), 1), np.float32)
    openings = [opening(text) for text in texts]
    parts = [(_spellings(openings), 1.0)]
    if is_japanese(openings):
        parts.append((_centred(word_meanings(openings, cache)), 1.5))
    if encoded is not None:
        parts.append((_centred(unit(encoded.astype(np.float32))), sum(weight for _, weight in parts)))
    return unit(np.hstack([unit(part) * weight**0.5 for part, weight in parts]))


def opening(text: str) -> str:
    return text.strip()[:OPENING] or "…"


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-9)


def topicality(grammar: Grammar) -> float:
    """How much a word of its part of speech says about the subject."""
    part = grammar.part_of_speech
    return 1.0 if part.startswith(_TOPICAL) else 0.5 if part.startswith(_LESS_TOPICAL) else 0.15


def word_meanings(texts: Sequence[str], cache: Path, by_rarity: bool = True) -> np.ndarray:
    """The weighted mean of each text's general word vectors."""
    from scipy.sparse import csr_array

    numbers: dict[tuple[str, Grammar], int] = {}
    used = [
        {numbers.setdefault((token.word, grammar), len(numbers)) for token, grammar in analyse(text)}
        for text in texts
    ]
    general, (words, grammars) = general_vectors(cache), zip(*numbers, strict=True)
    columns = np.fromiter((number for each in used for number in each), np.int64)
    weights = np.array([topicality(each) for each in grammars], np.float32)
    if by_rarity:
        weights *= 1 + np.log((1 + len(texts)) / (1 + np.bincount(columns)))
    bags = csr_array((weights[columns], columns, np.cumsum([0, *map(len, used)])))
    return unit(bags @ general.table[general.rows_of(words, grammars)].astype(np.float32))


def _spellings(texts: Sequence[str]) -> np.ndarray:
    """TF-IDF of character n-grams, reduced to its main directions."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    grams = TfidfVectorizer(
        analyzer="char_wb",
        ngram_range=(1, 3),
        preprocessor=searchable,
        sublinear_tf=True,
        max_features=_MOST_GRAMS,
        dtype=np.float32,
    ).fit_transform(texts)
    rows, strengths, _ = randomized_svd(grams, min(_WIDTH, *grams.shape), n_iter=3, random_state=0)
    return rows * strengths


def _centred(rows: np.ndarray) -> np.ndarray:
    return rows - rows.mean(0)
