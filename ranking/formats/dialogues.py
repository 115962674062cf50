"""A dialogue corpus, `{"id": "d1", "turns": ["…", "…"]}` a line, in which two people take turns."""

from collections.abc import Iterator, Sequence

from annotation.domain.corpora import DialogueShape
from annotation.domain.files import Source, first_keys
from annotation.domain.formats import NO, SURE, Options, Raw, id_prefixes
from annotation.domain.problems import located
from annotation.domain.shapes import validate
from ranking.formats.replies import Turn, replies


def fit(file: Source, options: Options) -> int:
    first = first_keys(file)
    return SURE if "turns" in first and not first & {"dialogue-id", "candidates", "text"} else NO


def read(files: Sequence[Source], options: Options) -> Iterator[Raw]:
    for file, prefix in zip(files, id_prefixes(files, options.split), strict=True):
        for number, (line, raw) in enumerate(file.records(), start=1):
            with located(file=file.name, line=line):
                dialogue = validate(DialogueShape, raw)
            turns = [Turn("AB"[index % 2], text) for index, text in enumerate(dialogue.turns)]
            for index, record in replies(dialogue.id or f"{prefix}:{number}", turns, options.losses):
                yield Raw((dialogue.model_extra or {}) | record, file.name, line, f"turns[{index}]")
