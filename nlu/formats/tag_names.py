"""The names of tags that a data set gives as numbers. Hugging Face keeps them outside the rows."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import yaml

from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import ReadOptions
from annotation.files.questions import Question
from annotation.files.sources import Source
from nlu.formats.tags import TAG

TAG_NAMES = Question("tag_names", _("Names of the tags 0, 1, 2, …, with commas between"), is_typed=True)

_DESCRIPTIONS = ("dataset_info.json", "dataset_infos.json", "label.json", "README.md")
_LARGEST = 2**20


def tag_names(file: Source, field: str, options: ReadOptions) -> list[str]:
    """As the researcher typed or pasted them; else as the data set's folder or archive describes them."""
    found = next(filter(None, (_names_in(each, field) for each in _descriptions(file))), None)
    unknown = Problem(
        "The tags are numbers, and nothing beside the file names them. "
        "List the names in their order, such as O,B-PER,I-PER."
    )
    typed = options.ask(TAG_NAMES, otherwise=",".join(found) if found else unknown)
    names = [name.strip(" \t\r\n'\"[]") for name in re.split("[,，、]", typed)]
    if not any(len(name) > 1 and TAG.fullmatch(name) for name in names):  # no B- or I-, as in Few-NERD
        return [name if name == "O" else f"I-{name}" for name in names]
    return names


def is_number(tag: object) -> bool:
    """Also as a table leaves it: 1.0 or "1"."""
    return bool(re.fullmatch(r"-?[0-9]{1,9}(\.0)?", str(tag)))


def named(tags: Sequence[object], names: Sequence[str]) -> list[str]:
    numbers = [int(float(str(tag))) for tag in tags]
    for number in numbers:
        if not 0 <= number < len(names):
            raise Problem(
                "The tag {tag} has no name. Names are given only for 0 to {last}.",
                tag=number,
                last=len(names) - 1,
            )
    return [names[number] for number in numbers]


def _descriptions(file: Source) -> Iterator[Source]:
    """The nearest first, and none from outside what was handed in."""
    folder: Any = file.path  # in a folder or in a zip, which agree on no type
    for _level in range(file.name.removeprefix(file.container).count("/") if file.container else 0):
        folder = folder.parent
        yield from (Source(folder / name, name) for name in _DESCRIPTIONS if (folder / name).is_file())


def _names_in(file: Source, field: str) -> list[str] | None:
    """None unless it has one list for the field. A card may describe several configurations."""
    with suppress(ValueError, RecursionError, yaml.YAMLError):
        text = "".join(file.whole_lines()) if file.measure() < _LARGEST else ""
        if file.suffix == ".json":
            described = json.loads(text)
        else:
            described = yaml.load(text.partition("---")[2].partition("\n---")[0], yaml.BaseLoader)
        if file.name == "label.json" and isinstance(described, dict):  # T-NER's, with the number of each name
            return _in_order({str(number): name for name, number in described.items()})
        features = [each if each.get("name") == field else each.get(field) for each in _objects(described)]
        lists = [_in_order(part["names"]) for part in _objects(features) if "names" in part]
        return lists[0] if lists and lists.count(lists[0]) == len(lists) else None
    return None


def _in_order(names: object) -> list[str] | None:
    if isinstance(names, dict):
        names = [names.get(str(number)) for number in range(len(names))]
    return names if isinstance(names, list) and all(isinstance(name, str) for name in names) else None


def _objects(value: object) -> Iterator[dict[object, object]]:
    """Each once, however many of YAML's aliases lead to it."""
    waiting, seen = [value], set()
    while waiting:
        if isinstance(each := waiting.pop(), dict | list) and id(each) not in seen:
            seen.add(id(each))
            waiting += each.values() if isinstance(each, dict) else each
            if isinstance(each, dict):
                yield each
