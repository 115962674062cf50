"""What a tagger is told about an utterance and its words, as names of features."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise

from nlu.domain.rows import Row

EDGE = " "
_ASCII_LETTER, _OTHER_LETTER = re.compile("[a-zA-Z]"), re.compile(r"[^\W\d_a-zA-ZÀ-ɏ]")


def is_latin(text: str) -> bool:
    """An accent, a curly apostrophe or an emoji leaves English as it is."""
    return text.isascii() or bool(_ASCII_LETTER.search(text) and not _OTHER_LETTER.search(text))


def word_features(row: Row) -> list[list[str]]:
    """Each word on its own: its spelling, its grammar, the gazetteer's hints and any space before it."""
    ends = [0, *(end for _, end in row["tokens"])]
    return [
        [*_describe(word, *grammar), *hints, *["spaced"] * (start > before)]
        for word, grammar, hints, (start, _), before in zip(
            row["words"], row["grammar"], row["hints"], row["tokens"], ends, strict=False
        )
    ]


def window_features(row: Row) -> list[list[str]]:
    """Each word with its neighbours, for a model that cannot look round by itself."""
    words = [EDGE] * 3 + row["words"] + [EDGE] * 3
    parts = [EDGE] * 3 + [part for part, _, _ in row["grammar"]] + [EDGE] * 3
    windows = word_features(row)
    for at, features in enumerate(windows, start=3):
        features += [f"word{step} {words[at + step]}" for step in (-2, -1, 1, 2)]
        features += [f"part{step} {parts[at + step]}" for step in (-2, -1, 1, 2)]
        features += [f"pair{step} {words[at + step]} {words[at + step + 1]}" for step in (-2, -1, 0, 1)]
        features += [f"parts{step} {parts[at + step]} {parts[at + step + 1]}" for step in (-1, 0)]
        features += [f"before {word}" for word in words[max(3, at - 5) : at]]
        features += [f"after {word}" for word in words[at + 1 : at + 6]]
    return windows


def utterance_features(row: Row) -> list[str]:
    text = EDGE + "".join(row["words"]) + EDGE
    lemmas = [lemma for _, lemma, _ in row["grammar"]]
    readings = "".join(reading for _, _, reading in row["grammar"])
    features = [
        *_grams("letters", text, (1, 2, 3)),
        *_grams("sounds", readings, (3,)),
        *(f"word {word}" for word in row["words"]),
        *(f"lemma {lemma}" for lemma in lemmas),
        *(f"lemmas {one} {other}" for one, other in pairwise([EDGE, *lemmas, EDGE])),
        *(f"part {part}" for part, _, _ in row["grammar"]),
        *(hint for hints in row["hints"] for hint in hints),
    ]
    return list(dict.fromkeys(features))


def intent_features(row: Row) -> list[str]:
    """With repeats. They need no hints, so an unlabelled text has them as a labelled one does."""
    lemmas = [lemma for _, lemma, _ in row["grammar"]]
    text = EDGE + "".join(f" {word} " if is_latin(word) else word for word in row["words"]).strip() + EDGE
    return [
        *_grams("", text, (3,) if is_latin(text) else (1, 2)),
        *(f"lemma {lemma}" for lemma in lemmas),
        *(f"lemmas {one} {other}" for one, other in pairwise([EDGE, *lemmas, EDGE])),
    ]


@lru_cache(maxsize=50_000)
def _describe(word: str, part_of_speech: str, lemma: str, reading: str) -> tuple[str, ...]:
    levels = part_of_speech.split("-")
    scripts = groupby(unicodedata.name(letter, "?")[:3] for letter in word)
    return (
        f"word {word}",
        f"lemma {lemma}",
        f"reading {reading}",
        f"shape {min(len(word), 5)} {' '.join(script for script, _ in scripts)}",
        *(f"part {'-'.join(levels[: depth + 1])}" for depth in range(len(levels))),
        *_grams("letters", word, (1,) * (not word.isascii())),
        *_grams("letters", EDGE + word + EDGE, (3,) if word.isascii() else (2,)),
    )


def _grams(name: str, text: str, sizes: tuple[int, ...]) -> Iterator[str]:
    return (f"{name} {text[at : at + size]}" for size in sizes for at in range(len(text) - size + 1))
