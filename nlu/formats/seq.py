"""Folders of `seq.in` (words), `seq.out` (their IOB tags) and `label` (the intent), line by line."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from annotation.domain import Json
from annotation.domain.files import Source
from annotation.domain.formats import Raw
from annotation.domain.problems import Problem, located
from annotation.domain.splits import SPLIT_NAMES
from nlu.domain.spans import OUTSIDE, as_slots, from_tags

WORDS, TAGS, INTENTS = PARTS = ("seq.in", "seq.out", "label")


def claims(file: Source) -> bool:
    return _part(file) in PARTS


def read(files: Sequence[Source], split: str | None) -> Iterator[Raw]:
    folders: dict[PurePosixPath, dict[str, Source]] = defaultdict(dict)
    for file in files:
        folders[PurePosixPath(file.name).parent][_part(file)] = file
    for folder, parts in folders.items():
        some = next(iter(parts.values()))
        if WORDS not in parts or not parts.keys() & {TAGS, INTENTS}:
            problem = Problem("This format needs seq.in together with seq.out or label. Give their folder.")
            raise problem.at(file=some.name)
        own_split = SPLIT_NAMES.get(folder.name.lower())
        prefix = (split if len(folders) == 1 else None) or folder.name or WORDS
        for number, (line, record) in enumerate(_rows(parts), start=1):
            yield Raw({"id": f"{prefix}:{number}", "split": own_split, **record}, parts[WORDS].name, line)


def _rows(parts: dict[str, Source]) -> Iterator[tuple[int, Json]]:
    lines = {part: list(file.lines()) for part, file in parts.items()}
    for part, own in lines.items():
        if unmatched := {line for line, _ in own} ^ {line for line, _ in lines[WORDS]}:
            problem = Problem("This line is blank or missing either here or in seq.in, but not in both.")
            raise problem.at(file=parts[part].name, line=min(unmatched))
    for index, (line, text) in enumerate(lines[WORDS]):
        record: Json = {"text": text}
        if INTENTS in parts:
            record["intent"] = lines[INTENTS][index][1]
        if TAGS in parts:
            with located(file=parts[TAGS].name, line=line):
                record["slots"] = _slots(text, lines[TAGS][index][1].split())
        yield line, record


def _slots(text: str, tags: list[str]) -> list[Json]:
    tokens = [word.span() for word in re.finditer(r"\S+", text)]
    if len(tokens) != len(tags):
        raise Problem("There are {tags} tags for {words} words.", tags=len(tags), words=len(tokens))
    strict = []
    for before, tag in zip([OUTSIDE, *tags], tags, strict=False):
        if not re.fullmatch(r"O|[BI]-.+", tag):
            raise Problem("“{tag}” is not an IOB tag: O, B-name or I-name.", tag=tag[:40])
        # IOB1 opens a span with I-. People labelled it, so it must not be dropped as a model's slip would be.
        strict.append(f"B{tag[1:]}" if tag != OUTSIDE and tag[1:] != before[1:] else tag)
    return as_slots(from_tags(tokens, strict))


def _part(file: Source) -> str:
    return PurePosixPath(file.name).name.lower().removesuffix(".gz").removesuffix(".txt")
