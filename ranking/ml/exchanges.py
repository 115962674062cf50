"""Labelled contexts and a corpus as one table of exchanges: some turns, and the turn that followed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from annotation.ml.events import Report, Reporter
from ranking.domain.rows import Row, Utterance
from ranking.ml.grams import grams_of

HISTORY = 5
NO_TURN = 0
_RARE = 2
"""An utterance that at most this many dialogues have tells which dialogue a context was cut from."""


class Exchanges:
    table: np.ndarray
    """(exchanges, HISTORY + 1) of utterance numbers, the reply last. Neighbours share most of their turns."""
    owners: np.ndarray
    """The dialogue of each exchange. A group of labelled contexts counts as one dialogue."""

    def __init__(
        self, rows: Sequence[Row], corpus: Iterable[list[Utterance]], most: int, report: Report
    ) -> None:
        """Read the rows, and the corpus's dialogues that begin within `most` turns."""
        self.grams = [np.zeros(0, np.int32)]
        """The n-grams of each distinct utterance, by number."""
        self._numbers: dict[str, int] = {}
        self._progress = Reporter(report, "reading", 1)  # the total is unknown, so it only shows life
        dialogues: list[list[int]] = []
        for turns in corpus:
            dialogues.append([self._number(turn) for turn in turns])
            if (most := most - len(turns)) <= 0:
                break
        tables = [np.array(_windows(dialogue), np.int32) for dialogue in dialogues]
        heard = {pair for dialogue in dialogues for pair in pairwise(dialogue)}
        spread = Counter(number for dialogue in dialogues for number in set(dialogue))
        sources = defaultdict(list)
        for owner, dialogue in enumerate(dialogues):
            for number in dialogue:
                if spread[number] <= _RARE:
                    sources[number].append(owner)

        self._owners_of: dict[str, set[int]] = {}
        for group, windows in self._by_group(rows).items():
            cut_from = {owner for window in windows for each in window for owner in sources.get(each, ())}
            self._owners_of[group] = {len(tables), *cut_from}
            tables.append(np.array([each for each in windows if each[-2:] not in heard], np.int32))
        self.table = np.concatenate([table.reshape(-1, HISTORY + 1) for table in tables])
        self.owners = np.arange(len(tables)).repeat([len(table) for table in tables])

    def revealing(self, groups: Iterable[str]) -> np.ndarray:
        """Which exchanges could give away the answers of these groups."""
        return np.isin(self.owners, [owner for group in groups for owner in self._owners_of[group]])

    def _by_group(self, rows: Sequence[Row]) -> dict[str, dict[tuple[int, ...], None]]:
        groups: dict[str, dict[tuple[int, ...], None]] = defaultdict(dict)
        for row in rows:
            turns = [self._number(turn) for turn in row["turns"]]
            # Wrong replies are numbered too, or the rarity of an n-gram would give the label away.
            numbered = [(self._number(each), each["correct"]) for each in row["candidates"]]
            replies = [number for number, correct in numbered if correct]
            answered = [_windows([*turns[-HISTORY:], reply])[-1] for reply in replies]
            groups[row["group"]] |= dict.fromkeys(_windows(turns) + answered)
        return groups

    def _number(self, utterance: Utterance) -> int:
        if utterance["text"] not in self._numbers:
            self._numbers[utterance["text"]] = len(self.grams)
            self.grams.append(grams_of(utterance))
            self._progress.advance(0)
        return self._numbers[utterance["text"]]


def _windows(turns: list[int]) -> list[tuple[int, ...]]:
    padded = [NO_TURN] * (HISTORY - 1) + turns
    return [tuple(padded[at : at + HISTORY + 1]) for at in range(len(turns) - 1)]
