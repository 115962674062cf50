"""A word and its tag on each line, and a blank line after each utterance; with xSID's comment lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from annotation.domain import Json
from annotation.domain.files import Source
from annotation.domain.formats import NO, SURE, Losses, Options, Raw, count_envelope, id_prefixes
from annotation.domain.json_text import parse_object
from annotation.domain.jsonl import to_json
from annotation.domain.problems import Problem, located
from annotation.domain.problems import gettext_noop as _
from annotation.domain.spools import encoded
from annotation.domain.text import MAX_TEXT
from nlu.formats.losses import RESPACED, UNLABELLED, count_answers
from nlu.formats.tags import TAG, find_words, joined, slots_of, tagged_words

NOT_TAGGED = "_"

_COMMENT = re.compile(r"#[^\S\t]*([\w-]+)[^\S\t]*[=:][ \xa0]*(.*)")
_FIELDS = ("id", "text", "intent", "group", "split")
_EXACT = "exact"  # a comment in JSON, for what a line cannot hold as it is


def fit(file: Source, options: Options) -> int:
    rows = [_fields(line) for line in file.head.splitlines() if line.strip() and not line.startswith("#")]
    tagged = [len(row) > 1 and bool(TAG.fullmatch(row[-1]) or row[-1] == NOT_TAGGED) for row in rows]
    is_named = file.suffix in (".conll", ".iob", ".iob2", ".bio")
    return SURE if is_named or (tagged and tagged[0] and 2 * sum(tagged) > len(tagged)) else NO


def read(files: Sequence[Source], options: Options) -> Iterator[Raw]:
    for file, prefix in zip(files, id_prefixes(files, options.split), strict=True):
        lines = ((number, line.strip(" \t\r\n")) for number, line in enumerate(file.whole_lines(), start=1))
        blocks = groupby(lines, lambda each: bool(each[1].strip()) and not each[1].startswith("-DOCSTART-"))
        count = 0
        with located(file=file.name):
            for is_utterance, block in blocks:
                if is_utterance and (found := _utterance(block, options.losses)):
                    line, record = found
                    count += 1
                    key = str(record.get("id", count))
                    # Our own files name the split, and their ids stand. Others number each file from 1.
                    is_number = "id" not in record or (key.isdecimal() and "split" not in record)
                    yield Raw(record | {"id": f"{prefix}:{key}" if is_number else key}, file.name, line)


def _fields(line: str) -> list[str]:
    return [field.strip(" ") for field in line.split("\t" if "\t" in line else " ") if field.strip(" ")]


def _utterance(block: Iterable[tuple[int, str]], losses: Losses) -> tuple[int, Json] | None:
    comments: dict[str, str] = {}
    rows: list[list[str]] = []
    first = 0
    for number, line in block:
        first, fields = first or number, _fields(line)
        is_tagged = len(fields) > 1 and (TAG.fullmatch(fields[-1]) or fields[-1] == NOT_TAGGED)
        if not rows and (comment := _COMMENT.fullmatch(line)) and (line[1].isspace() or not is_tagged):
            comments[comment[1].lower()] = comment[2]
        elif is_tagged and len(rows) < MAX_TEXT:
            rows.append(fields)
        elif is_tagged:
            raise Problem("No blank line ends the utterance that begins here.").at(line=first)
        elif not line.startswith("#"):
            raise Problem("“{tag}” is not an IOB tag: O, B-name or I-name.", tag=fields[-1][:40]).at(
                line=number
            )
    with located(line=first):
        return (first, _record(comments, rows, losses)) if rows else None


def _record(comments: dict[str, str], rows: list[list[str]], losses: Losses) -> Json:
    is_numbered = all(len(row) > 2 and row[0] == str(number) for number, row in enumerate(rows, start=1))
    words, tags = [row[is_numbered] for row in rows], [row[-1] for row in rows]
    record: Json = {name: value for name in _FIELDS if (value := comments.pop(name, None))}
    record |= parse_object(comments.pop(_EXACT, "{}"))
    if comments:
        record.setdefault("meta", comments)
    if any(word.isspace() for word in words):  # MeCab makes a word of a full-width space
        record.setdefault("text", joined(words))
        tags = [tag for word, tag in zip(words, tags, strict=True) if word.strip()]
        words = [word for word in words if word.strip()]
    if (tokens := find_words(str(record.get("text", "")), words)) is None:
        losses[_("Texts rebuilt from their words, which the comment did not match: {count}.")] += (
            "text" in record
        )
        record["text"] = joined(words)
        tokens = find_words(record["text"], words) or []
    return record if set(tags) <= {NOT_TAGGED} else record | {"slots": slots_of(tokens, tags)}


def write(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    def block(record: Json) -> str:
        count_envelope(record, losses, kept=[*_FIELDS, "meta"])
        given = {name: record[name] for name in _FIELDS if name in record}
        lines = {name: " ".join(value.split()) for name, value in given.items()}
        exact = {name: value for name, value in given.items() if lines[name] != value}
        if exact := exact | ({"meta": record["meta"]} if record.get("meta") else {}):
            lines[_EXACT] = to_json(exact)
        words, tags = tagged_words(record, losses)
        comments = "".join(f"# {name} = {value}\n" for name, value in lines.items())
        return comments + _rows(words, tags if "slots" in record else [NOT_TAGGED] * len(words))

    return encoded(map(block, _labelled(records, {"intent", "slots"}, losses)))


def write_bare(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    """For the tools that know no comments."""

    def block(record: Json) -> str:
        count_envelope(record, losses)
        words, tags = tagged_words(record, losses)
        losses[_("Items written without their intent: {count}.")] += "intent" in record
        losses[RESPACED] += joined(words) != record["text"]
        return _rows(words, tags)

    return encoded(map(block, _labelled(records, {"slots"}, losses)))


def _labelled(records: Iterable[Json], parts: set[str], losses: Losses) -> Iterator[Json]:
    for record in records:
        count_answers(record, losses)
        if parts & record.keys():
            yield record
        else:
            losses[UNLABELLED] += 1


def _rows(words: list[str], tags: list[str]) -> str:
    return "".join(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True)) + "\n"
