"""MASSIVE. The text is `utt`: the spaces that `annot_utt` adds would give the slots' edges away."""

import re
from collections.abc import Iterator, Sequence

from annotation.core.problems import Problem, located
from annotation.core.shapes import Shape, Text, validate
from annotation.files.formats import NO, SURE, Raw, ReadOptions
from annotation.files.sources import Source, first_keys
from nlu.domain.types import Slot
from nlu.formats.tags import find_words

_SLOT = re.compile(r"\[([^\[\]:]+):([^\[\]]+)\]")


class _Row(Shape):
    utt: Text
    annot_utt: str
    partition: str | None = None


def fit(file: Source, options: ReadOptions) -> int:
    return SURE if "annot_utt" in first_keys(file) else NO


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    for file in files:
        for line, raw in file.records():
            with located(file=file.name, line=line):
                row = validate(_Row, raw)
                record = {"text": row.utt, "split": row.partition, "slots": _slots(row)}
            yield Raw((row.model_extra or {}) | record, file.name, line)


def _slots(row: _Row) -> list[Slot]:
    parts = _SLOT.split(row.annot_utt)  # text, then a label, its words and text again for each slot
    pieces = [
        (part, parts[index - 1] if index % 3 else "") for index, part in enumerate(parts) if index % 3 != 1
    ]
    pieces = [(part, label.strip()) for part, label in pieces if part.strip()]
    if (places := find_words(row.utt, [part for part, _ in pieces])) is None:
        raise Problem("“annot_utt” has other words than “utt”.")
    labelled = zip(places, pieces, strict=True)
    return [{"start": start, "end": end, "label": label} for (start, end), (_, label) in labelled if label]
