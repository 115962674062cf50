"""JSON that has its labels under other names than ours: Prodigy's, Rasa's, and that of many data sets."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import Shape, validate
from annotation.files.formats import NO, SURE, Raw, ReadOptions, id_prefixes
from annotation.files.made_ids import MadeId, row_id
from annotation.files.sources import Source, first_records
from nlu.formats.gathering import by_person, gathered, identity
from nlu.formats.json_spans import tagged_with
from nlu.formats.losses import NO_WORDS, RELATIONS, SYNONYMS, first_intent
from nlu.formats.offsets import OFFSETS, converter
from nlu.formats.tag_names import TAG_NAMES, is_number, named, tag_names
from nlu.formats.tags import TAG, are_tags, joined, slots_in_text

QUESTIONS = [OFFSETS, TAG_NAMES]
TEXT_FIELDS = ("text", "utterance", "sentence")

_INTENTS = ("intent", "intents", "intent_name", "label_text", "label_name", "label", "labels", "cats")
_ONLY_SPANS = ("spans", "entities", "ents")
_SPANS = (*_ONLY_SPANS, "annotations", "ner", "label", "labels")
_TOKENS = ("tokens", "words")
_TAGS = ("ner_tags", "ner", "tags", "labels", "label")
_TAGS_OF_TOKENS = (*_TAGS, "slots", "slot_tags", "slot_labels", "ner_labels", "bio_tags", "iob_tags")
_PEOPLE = ("_annotator_id", "_session_id")
RASA = "rasa_nlu_data"


class _RasaData(Shape):
    common_examples: list[Json] = []


def fit(file: Source, options: ReadOptions) -> int:
    """Just below the readers of named tools, which know better."""
    return SURE - 1 if any(map(_is_foreign, first_records(file))) else NO


def _is_foreign(row: Json) -> bool:
    if _has_answers(row) or "candidates" in row or not row.keys() & {*TEXT_FIELDS, *_TOKENS}:
        return RASA in row
    found = (_intent_field(row), _slots_field(row))
    fields = {name for name in found if name in _ONLY_SPANS or row.get(name, []) != []}
    if "text" not in row:
        return bool(fields)
    return bool(fields - {"intent"}) or isinstance(row.get("intent"), dict | list) or _is_prodigys(row)


def _has_answers(row: Json) -> bool:
    """Some call their spans `annotations`."""
    keys = _first_keys(row.get("annotations"))
    return "annotations" in row and (
        "annotator" in keys or not keys & {"start", "start_offset", "begin", "span"}
    )


def _first_keys(marks: object) -> set[str]:
    return set(marks[0]) if isinstance(marks, list) and marks and isinstance(marks[0], dict) else set()


def _is_prodigys(row: Json) -> bool:
    return row.get("answer") in ("accept", "reject", "ignore")


def _intent_field(row: Json) -> str:
    names = ("accept", *_INTENTS) if _is_prodigys(row) else _INTENTS
    return next((name for name in names if _names(row.get(name)) and not _tags_tokens(row, name)), "")


def _names(value: object) -> list[str]:
    """The intents in a name or a number, in a list of them, in Rasa's `{"name"}` or in spaCy's weights."""
    if isinstance(value, dict):
        value = value["name"] if "name" in value else [name for name in value if value[name] == 1]
    given = value if isinstance(value, list) else [value]
    given = [int(each) if isinstance(each, float) and each.is_integer() else each for each in given]
    if are_tags(given) or not all(type(each) in (str, int) for each in given):
        return []
    return [str(each) for each in given if each not in ("", -1)]  # -1 is a hidden label on Hugging Face


def _tokens_field(row: Json) -> str:
    return next((name for name in _TOKENS if isinstance(row.get(name), list)), "tokens")


def _tags_tokens(row: Json, field: str) -> bool:
    """Whether it has a tag, or the number of one, for each token."""
    tokens, tags = row.get(_tokens_field(row)), row.get(field)
    if not (isinstance(tokens, list) and isinstance(tags, list) and len(tokens) == len(tags) > 0):
        return False
    return all(is_number(tag) or (isinstance(tag, str) and TAG.fullmatch(tag)) for tag in tags)


def _slots_field(row: Json) -> str:
    if not row.keys() & {*_ONLY_SPANS} and (
        found := [name for name in _TAGS_OF_TOKENS if _tags_tokens(row, name)]
    ):
        return min(found, key=lambda name: is_number(row[name][0]))  # names, where a row has both
    if "slots" in row:
        keys = _first_keys(row["slots"])  # a faulty native span is left to the native message
        return "slots" if keys & {"span", "type", "slot", "entity"} and not keys >= {"start", "label"} else ""
    lists = {name: value for name, value in row.items() if isinstance(value, list)}
    spans = [
        name for name in _SPANS if name in lists and all(isinstance(e, list | dict) for e in lists[name])
    ]
    tags = [name for name in _TAGS if name in lists and (name == "ner_tags" or are_tags(lists[name]))]
    return next(iter(sorted(spans + tags, key=lambda name: not lists[name])), "")


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    """Labels are final, unless Prodigy has several people's for one text."""
    owners: dict[int, str] = {}
    are_people, with_spans = False, set[str]()
    for file in files:
        for row, *_place in _rows(file, ReadOptions(most_rows=options.most_rows)):
            if (name := _slots_field(row)) and row[name]:
                with_spans.add(name)
            if person := _person(row):
                are_people |= owners.setdefault(hash(identity(row)), person) != person

    def raws() -> Iterator[Raw]:
        for file in files:
            names = cache(partial(tag_names, file, options=options))
            for raw in _rows(file, options):
                with located(file=raw.file, line=raw.line, field=raw.field):
                    record = _record(raw.record, with_spans, are_people, names, options)
                yield raw._replace(record=record)

    return gathered(raws(), options.losses) if are_people else raws()


def _rows(file: Source, options: ReadOptions) -> Iterator[Raw]:
    for line, row in islice(file.records(), options.most_rows):
        if row.get("tokens") == [] and not row.keys() & {*TEXT_FIELDS}:
            options.losses[NO_WORDS] += 1
            continue
        if RASA not in row:
            yield Raw(row if options.update else _numbered(row), file.name, line)
            continue
        with located(file=file.name, line=line, field=RASA):
            data = validate(_RasaData, row[RASA])
        options.losses[SYNONYMS] += sum(
            len(each) for each in (data.model_extra or {}).values() if isinstance(each, list)
        )
        firsts: dict[str, Json] = {}
        for index, example in enumerate({"entities": [], **each} for each in data.common_examples):
            if firsts.setdefault(str(example.get("text")), example) != example:  # labelled otherwise
                example.setdefault("id", row_id(id_prefixes([file], options.split)[0], index + 1))
            yield Raw(example, file.name, field=f"common_examples[{index}]")


def _numbered(row: Json) -> Json:
    """Hugging Face's sets of tokens number the rows of each split from 0."""
    is_numbered = "tokens" in row and not row.keys() & {*TEXT_FIELDS} and str(row.get("id")).isdecimal()
    return row | {"id": MadeId(row["id"])} if is_numbered else row


def _person(row: Json) -> str | None:
    return next((str(row[name]) for name in _PEOPLE if row.get(name)), None)


def _record(
    row: Json, with_spans: set[str], are_people: bool, names: Callable[[str], list[str]], options: ReadOptions
) -> Json:
    if _has_answers(row):
        return row
    losses, words = options.losses, _words(row)
    text_field = next((name for name in TEXT_FIELDS if name in row), _tokens_field(row))
    text = joined(words) if text_field in _TOKENS and words else row.get(text_field)
    if not isinstance(text, str):
        raise Problem("The text is empty.").at(field="text")
    intent_field, slots_field = _intent_field(row), _slots_field(row)
    read = {text_field, intent_field, slots_field, _tokens_field(row) if slots_field else None}
    if isinstance(row.get("intent"), dict | list):
        read.add("intent")
    if isinstance(row.get("relations"), list):
        losses[RELATIONS] += len(row["relations"])
        read.add("relations")
    if _is_prodigys(row):
        read.update(("answer", "accept", "options", "tokens", *_PEOPLE))
    record = {name: value for name, value in row.items() if name not in read} | {"text": text}
    if row.get("answer") in ("reject", "ignore"):
        losses[_("Rejected or ignored in Prodigy, and so imported without a label: {count}.")] += 1
        return record
    label = first_intent(_names(row[intent_field]), losses) if intent_field else {}
    if slots_field in with_spans or (label and slots_field in _ONLY_SPANS):
        with located(field=slots_field):
            marks = row[slots_field]
            if marks and all(map(is_number, marks)):
                marks = named(marks, names(slots_field))
            label |= _slots(marks, text, words, options)
    elif row.get("_view_id") == "ner_manual" and _is_prodigys(row):
        label["slots"] = []
    if fields := [
        name for name in (intent_field, slots_field) if name not in ("", "intent") and row[name] != []
    ]:
        options.notes.add(_("Fields read as labels: {names}."), *fields)
    return record | by_person(label, _person(row) if are_people else None)


def _words(row: Json) -> list[str]:
    tokens = given if isinstance(given := row.get(_tokens_field(row)), list) else []
    return [str(token.get("text", "") if isinstance(token, dict) else token) or " " for token in tokens]


def _slots(marks: list[object], text: str, words: list[str], options: ReadOptions) -> Json:
    if all(isinstance(mark, list | dict) for mark in marks):
        return tagged_with(marks, text, options.losses, converter(options))
    tags = list(map(str, marks))
    words = words or (list(text) if len(tags) == len(text) else re.findall(r"\S+", text))
    if len(tags) != len(words):
        raise Problem("There are {tags} tags for {words} words.", tags=len(tags), words=len(words))
    if (slots := slots_in_text(text, words, tags)) is None:
        raise Problem("“tokens” has other words than the text.")
    return {"slots": slots}
