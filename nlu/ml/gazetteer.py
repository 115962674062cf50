"""The slot values of train, found again in other texts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from nlu.domain.rows import Row

LONGEST = 8
"""The longest phrase, in words."""
ANYWHERE = ""
"""Counts a phrase wherever it occurs, in a slot or not."""

Gazetteer = dict[str, dict[str, int]]
"""For each phrase, how often it fills each slot."""


def learn_gazetteer(rows: Sequence[Row]) -> Gazetteer:
    occurrences = [occurrence for row in rows for occurrence in _occurrences(row)]
    values = {phrase for phrase, label in occurrences if label != ANYWHERE}
    gazetteer: Gazetteer = {}
    for (phrase, label), count in Counter(each for each in occurrences if each[0] in values).items():
        gazetteer.setdefault(phrase, {})[label] = count
    return gazetteer


def find_hints(gazetteer: Gazetteer, row: Row, *, learned: bool = False) -> list[list[str]]:
    """For each word, the known values that it is part of.

    A row that the gazetteer has `learned` is left out of the counts, or a tagger would trust hints blindly.
    """
    own = Counter(_occurrences(row) if learned else ())
    hints: list[list[str]] = [[] for _ in row["words"]]
    for first, last, phrase in _phrases(row["words"]):
        if phrase not in gazetteer:
            continue
        counts = {label: count - own[phrase, label] for label, count in gazetteer[phrase].items()}
        total = counts.pop(ANYWHERE)
        places = places_in(last - first + 1)
        for label, count in counts.items():
            if count:
                trust = int(4 * count / (total + 1))
                for at, place in enumerate(places, start=first):
                    hints[at] += [f"hint {place}{trust} {label}", f"hint {place}{trust}"]
                    if trust:
                        hints[at].append(f"hint {place} {label}")
    return hints


def places_in(words: int) -> list[str]:
    """Of each word in a phrase: single, or its beginning, inside and end."""
    return ["S"] if words == 1 else ["B", *"I" * (words - 2), "E"]


def _occurrences(row: Row) -> Iterator[tuple[str, str]]:
    if row.get("slots") is None:
        return
    labels = {(slot["start"], slot["end"]): slot["label"] for slot in row["slots"]}
    for first, last, phrase in _phrases(row["words"]):
        yield phrase, ANYWHERE
        if label := labels.get((row["tokens"][first][0], row["tokens"][last][1])):
            yield phrase, label


def _phrases(words: list[str]) -> Iterator[tuple[int, int, str]]:
    for first in range(len(words)):
        phrase = ""
        for last, word in enumerate(words[first : first + LONGEST], start=first):
            phrase += word
            yield first, last, phrase
