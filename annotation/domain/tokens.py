"""Morphemes, as offsets into the text exactly as it was imported."""

import threading
from typing import NamedTuple

import fugashi
import unidic_lite

from annotation.domain.text import as_word, check_text

_local = threading.local()


class Token(NamedTuple):
    start: int
    end: int
    word: str
    """The normalised form that models and word vectors see."""


def tokenise(text: str) -> list[Token]:
    """Cut a text into morphemes. White space belongs to no token."""
    tokens = []
    end = 0
    for node in _tagger()(check_text(text)):
        # MeCab drops ASCII spaces but keeps other white space, sometimes inside a run of symbols.
        for surface in node.surface.split():
            start = text.index(surface, end)
            end = start + len(surface)
            tokens.append(Token(start, end, as_word(surface)))
    return tokens


def words(text: str) -> list[str]:
    return [token.word for token in tokenise(text)]


def _tagger() -> fugashi.Tagger:
    """One tagger for each thread, since a parse overwrites the nodes of the one before."""
    if not hasattr(_local, "tagger"):
        # Named outright, or fugashi would prefer a full UniDic that happens to be installed.
        folder = unidic_lite.DICDIR
        _local.tagger = fugashi.Tagger(f'-r "{folder}/mecabrc" -d "{folder}"')
    return _local.tagger
