"""Rasa's training data in YAML, of versions 2 and 3."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import yaml

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import MAX_DEPTH
from annotation.core.text import MAX_TEXT, check_text
from annotation.files.formats import NO, SURE, Losses, Raw, ReadOptions, count_envelope, id_prefixes
from annotation.files.made_ids import row_id
from annotation.files.sources import Source, first_keys
from annotation.files.spools import encoded, grouped
from nlu.formats import json_labels
from nlu.formats.losses import RESPACED, SYNONYMS, UNLABELLED, count_answers
from nlu.formats.markup import IN_RASA, marked, synonyms_in, unmarked

T = TypeVar("T", str, list)

MAX_MEGABYTES = 64  # it is parsed whole

# Every value stays text, so the intent `yes` is no boolean and no tag builds an object.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_UNPRINTABLE = yaml.reader.Reader.NON_PRINTABLE
_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)$)[^\W\d_][\w/.-]*", re.IGNORECASE)
_LINE_BREAK = re.compile("[\n\r\x85\u2028\u2029]")


def fit(file: Source, options: ReadOptions) -> int:
    return SURE if re.search(r"(^|[\r\n])nlu *:", file.head) else NO


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    for file, prefix in zip(files, id_prefixes(files, options.split), strict=True):
        if json_labels.RASA in first_keys(file):  # with `--format rasa`
            yield from json_labels.read([file], options)
            continue
        with located(file=file.name):
            examples = _examples(_parse(file), options.losses)
            for number, (line, intent, example) in enumerate(examples, start=1):
                with located(line=line):
                    record = unmarked(check_text(example.strip(), 2 * MAX_TEXT), options.losses, IN_RASA)
                yield Raw({"id": row_id(prefix, number), "intent": intent, **record}, file.name, line)


def _parse(file: Source) -> list[yaml.Node]:
    if file.measure() > MAX_MEGABYTES * 2**20:
        raise Problem("The file holds more than {limit} MB. Split it into parts.", limit=MAX_MEGABYTES)
    text, depth = "".join(file.whole_lines()), 0
    try:
        for event in yaml.parse(text, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            # An alias can make a small file stand for a huge one.
            if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
                problem = Problem("The YAML has an alias, or is nested over {limit} deep.", limit=MAX_DEPTH)
                raise problem.at(line=event.start_mark.line + 1 if event.start_mark else 0)
        return list(yaml.compose_all(text, _Loader))
    except yaml.YAMLError as error:
        mark, reason = getattr(error, "problem_mark", None), getattr(error, "problem", None) or error
        problem = Problem("This is not valid YAML ({reason}).", reason=reason)
        raise problem.at(line=mark.line + 1 if mark else 0) from None


def phrases(file: Source) -> Iterator[tuple[int, str | None, str, str]]:
    """The line, slot, phrase and value of each lookup entry.

    A synonym's slot is empty, and that of a span with a value in an example is None.
    """
    for given in _entries(_parse(file)):
        for line, example, _has_metadata in _listed(given.get("examples")):
            if "lookup" in given:
                yield line, _content(given["lookup"], str), example, ""
            elif "synonym" in given:
                value = _content(given["synonym"], str)
                yield from ((line, "", phrase, value) for phrase in (example, value))
            elif "intent" in given:
                with located(line=line):
                    yield from (
                        (line, None, *each) for each in synonyms_in(check_text(example, 2 * MAX_TEXT))
                    )


def _entries(documents: list[yaml.Node]) -> Iterator[dict[str, yaml.Node]]:
    sections = [node for document in documents for name, node in _pairs(document) if name == "nlu"]
    return (dict(_pairs(entry)) for section in sections for entry in _content(section, list))


def _examples(documents: list[yaml.Node], losses: Losses) -> Iterator[tuple[int, str, str]]:
    for given in _entries(documents):
        if "intent" not in given:
            losses[SYNONYMS] += 1
            continue
        intent, has_metadata = _content(given["intent"], str), "metadata" in given
        for line, example, has_own in _listed(given.get("examples")):
            has_metadata |= has_own
            yield line, intent, example
        losses[_("Intents whose metadata was left out: {count}.")] += has_metadata


def _listed(examples: yaml.Node | None) -> Iterator[tuple[int, str, bool]]:
    """Each one's line and text, and whether it has metadata."""
    if isinstance(examples, yaml.SequenceNode):
        for example in examples.value:
            parts = dict(_pairs(example)) if isinstance(example, yaml.MappingNode) else {}
            yield example.start_mark.line + 1, _content(parts.get("text", example), str), "metadata" in parts
    elif examples:
        lines = enumerate(_content(examples, str).split("\n"), start=examples.start_mark.line + 2)
        for number, line in ((number, line.strip()) for number, line in lines):
            if line.startswith("-"):
                yield number, line[1:], False
            elif line and not line.startswith("#"):
                raise Problem("Each example must begin with “- ”.").at(line=number)


def _pairs(node: yaml.Node) -> list[tuple[str, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode):
        raise _misplaced(node)
    return [(_content(name, str), value) for name, value in node.value]


def _content(node: yaml.Node, sort: type[T]) -> T:
    if isinstance(node, yaml.MappingNode) or not isinstance(node.value or sort(), sort):
        raise _misplaced(node)
    return node.value or sort()


def _misplaced(node: yaml.Node) -> Problem:
    problem = Problem("Rasa has “nlu”, and under it a list of “intent” with “examples”. This does not fit.")
    return problem.at(line=node.start_mark.line + 1)


def write(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    def examples() -> Iterator[tuple[str, str]]:
        for record in records:
            count_answers(record, losses)
            text = _LINE_BREAK.sub(" ", record["text"])
            example = marked(text, record.get("slots", []), IN_RASA)
            if "intent" not in record:
                losses[UNLABELLED] += 1
            elif example is None or _UNPRINTABLE.search(example) or record["intent"].count("/") > 1:
                losses[_("Items left out because Rasa would misread their brackets or signs: {count}.")] += 1
            else:
                count_envelope(record, losses)
                losses[RESPACED] += text != record["text"] or example != example.strip()
                losses[_("Items whose slots are not labelled, which Rasa takes for none: {count}.")] += (
                    "slots" not in record
                )
                losses[
                    _("Items whose intent has a /, which Rasa takes for a retrieval intent: {count}.")
                ] += "/" in record["intent"]
                yield record["intent"], example.strip()

    def lines() -> Iterator[str]:
        # Rasa decodes the backslashes of a file that is all ASCII, and fails on C:\users.
        yield 'version: "3.1"\n# marubatsu ○△×\nnlu:\n'
        for intent, own in grouped(examples()):
            yield f"- intent: {_scalar(intent)}\n  examples: |\n"
            yield from (f"    - {example}\n" for example in own)

    return encoded(lines())


def _scalar(name: str) -> str:
    """PyYAML quotes by YAML 1.1. Rasa reads 1.2, where 08 and 1e3 are numbers too, and expands ${name}."""
    if _PLAIN.fullmatch(name):
        return name
    return yaml.safe_dump(name, default_style='"', allow_unicode=name.isprintable(), width=2**20).strip()
