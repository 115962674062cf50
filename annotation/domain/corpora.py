"""Unlabelled text: one sentence a line, or one dialogue a line as JSON."""

from collections.abc import Iterator
from itertools import chain

from annotation.domain.files import Source, parse_object
from annotation.domain.problems import Problem, located
from annotation.domain.shapes import Shape, validate
from annotation.domain.text import check_text


class _Dialogue(Shape):
    turns: list[str]


def read_corpus(source: Source) -> Iterator[list[str]]:
    """The turns of each dialogue; a sentence is a dialogue of one. The first line tells which it is."""
    lines = source.lines()
    first = next(lines, None)
    if first is None:
        raise Problem("The file holds no text.").at(file=source.name)
    is_json = first[1].startswith("{") and first[1][1:].lstrip().startswith('"')
    for number, line in chain([first], lines):
        with located(file=source.name, line=number):
            turns = validate(_Dialogue, parse_object(line)).turns if is_json else [line]
            checked = [check_text(turn) for turn in turns if turn.strip()]
        yield checked
