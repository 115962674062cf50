"""Unlabelled dialogues for a model to learn from first, without those that will judge it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import named_group
from annotation.core.text import normalise
from annotation.core.tokens import words
from annotation.files.corpora import Dialogue, read_corpus
from annotation.files.jsonl import write_jsonl
from annotation.files.sources import Source
from annotation.jobs.attempts import Progress
from annotation.kinds.protocol import TaskKind
from annotation.kinds.records import Content

COMMONPLACE = 5
"""A passage found in more different dialogues than this is a greeting or the like, and identifies none."""


class CorpusCounts(TypedDict):
    """Of dialogues."""

    kept: int
    removed: int


def write_corpus(
    source: Source,
    kind: TaskKind,
    held: Sequence[tuple[str, Content]],
    path: Path,
    progress: Progress,
    mask: Callable[[str], str] = str,
) -> CorpusCounts:
    """Tokenise the corpus less the dialogues of `held`, the (group, content) of dev and test; count both."""
    progress.begin(_("Reading the corpus"))
    removed, total = _find(_masked(source, mask), kind, held, progress)

    def kept() -> Iterator[Json]:
        for number, dialogue in enumerate(_masked(source, mask)):
            progress.report(fraction=number / total)
            if number not in removed and dialogue.turns:
                yield {"turns": [{"text": turn, "words": words(turn)} for turn in dialogue.turns]}

    write_jsonl(path, kept())
    return {"kept": total - len(removed), "removed": len(removed)}


def _masked(source: Source, mask: Callable[[str], str]) -> Iterator[Dialogue]:
    """Text is masked as the items are, or a held dialogue would not be known."""
    return (Dialogue(each.id, list(map(mask, each.turns))) for each in read_corpus(source))


def _find(
    corpus: Iterable[Dialogue], kind: TaskKind, held: Sequence[tuple[str, Content]], progress: Progress
) -> tuple[set[int], int]:
    """The positions of the dialogues that have a held item's group as their id, or one of its passages."""
    groups = {group for group, _ in held}
    passages = {tuple(map(normalise, passage)) for _, content in held for passage in kind.passages(content)}
    lengths = {len(passage) for passage in passages}
    found: set[int] = set()
    sightings: dict[tuple[str, ...], dict[int, int]] = defaultdict(dict)
    number = -1
    for number, dialogue in enumerate(corpus):
        progress.report()
        if dialogue.id and named_group(dialogue.id) in groups:
            found.add(number)
        turns = tuple(map(normalise, dialogue.turns))
        for passage in passages & {
            turns[start : start + length] for length in lengths for start in range(len(turns))
        }:
            sightings[passage][number] = hash(turns)  # copies of one dialogue make nothing commonplace
    for dialogues in sightings.values():
        if len(set(dialogues.values())) <= COMMONPLACE:
            found.update(dialogues)
    return found, number + 1
