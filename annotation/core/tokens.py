"""Morphemes, as offsets into the text exactly as it was imported."""

import re
import threading
from collections.abc import Iterator
from typing import NamedTuple

import fugashi
import unidic_lite

from annotation.core.text import as_word, check_text

_local = threading.local()
_PERSON = re.compile("名詞,固有名詞,人名,[姓名]")


class Token(NamedTuple):
    start: int
    end: int
    word: str
    """The normalised form that models and word vectors see."""


class Grammar(NamedTuple):
    """What the dictionary says of a token. One that it lacks is its own lemma and reading."""

    part_of_speech: str
    """From coarse to fine, such as 名詞-固有名詞-地名-一般. A word that inflects ends with its form."""
    lemma: str
    reading: str


def tokenise(text: str) -> list[Token]:
    """Cut a text into morphemes. White space belongs to no token."""
    return [token for token, _ in _parse(text)]


def analyse(text: str) -> list[tuple[Token, Grammar]]:
    """The same tokens, with their grammar, which takes longer."""
    return [(token, _grammar(token, node.feature)) for token, node in _parse(text)]


def words(text: str) -> list[str]:
    return [token.word for token in tokenise(text)]


def words_and_lemmas(text: str) -> tuple[list[str], dict[str, str]]:
    """Also the dictionary form of each word that has another. A name's would only be its reading."""
    found, lemmas = [], {}
    for token, node in _parse(text):
        found.append(token.word)
        _, kind, *entry = node.feature_raw.split(",", 8)  # several times quicker than node.feature
        if (
            len(entry) > 5
            and kind != "固有名詞"
            and (lemma := entry[5].partition("-")[0]) not in ("", token.word)
        ):
            lemmas[token.word] = as_word(lemma)
    return found, lemmas


def has_person(text: str) -> bool:
    """Whether a token is a surname or a given name. It is many times quicker than `analyse`."""
    return any(_PERSON.match(node.feature_raw) for node in _tagger()(check_text(text)))


def _parse(text: str) -> Iterator[tuple[Token, fugashi.Node]]:
    end = 0
    for node in _tagger()(check_text(text)):
        # MeCab drops ASCII spaces but keeps other white space, sometimes inside a run of symbols.
        for surface in node.surface.split():
            start = text.index(surface, end)
            end = start + len(surface)
            yield Token(start, end, as_word(surface)), node


def _grammar(token: Token, entry: fugashi.UnidicFeatures26) -> Grammar:
    levels = (entry.pos1, entry.pos2, entry.pos3, entry.pos4, entry.cForm)
    part_of_speech = "-".join(level for level in levels if level and level != "*")
    return Grammar(part_of_speech, entry.lemma or token.word, entry.lForm or token.word)


def _tagger() -> fugashi.Tagger:
    """One tagger for each thread, since a parse overwrites the nodes of the one before."""
    if not hasattr(_local, "tagger"):
        # Named outright, or fugashi would prefer a full UniDic that happens to be installed.
        folder = unidic_lite.DICDIR
        _local.tagger = fugashi.Tagger(f'-r "{folder}/mecabrc" -d "{folder}"')
    return _local.tagger
