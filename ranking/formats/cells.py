"""Speakers, grades and numbers as people write them in a table."""

import re
import unicodedata

from annotation.domain import Json
from annotation.domain.headers import Role
from annotation.domain.layouts import Line
from annotation.domain.problems import Problem
from annotation.domain.problems import gettext_noop as _
from annotation.domain.text import normalise
from ranking.domain.records import GRADE_SPELLINGS, SYSTEM, USER

_SPEAKERS = {
    USER: "u|usr|user|human|customer|ユーザー?|利用者|お?客様?|人間",
    SYSTEM: "s|sys|system|bot|assistant|agent|operator|システム|ボット|アシスタント|オペレーター?",
}


def speaker_of(name: str) -> str | None:
    return next((who for who, names in _SPEAKERS.items() if re.fullmatch(names, normalise(name))), None)


def grade_of(cell: str) -> str | None:
    return GRADE_SPELLINGS.get(cell.strip().lower())


GRADE = Role(_("Grade"), "grade|vote|label|rating|judge?ment|breakdown|評価|判定|ラベル|評定")
VOTES = Role(_("Grades of the person in the heading"), "(?!)", many=True, looks_like=grade_of)


def votes_in(line: Line) -> list[Json]:
    """A grade with no annotator beside it is of one nameless person."""
    cells = dict(line.cells.get("votes", {}))
    if "grade" in line.cells:
        cells[line.cells.get("annotator", "imported").strip()] = line.cells["grade"]
    for name, cell in cells.items():
        if not grade_of(cell):
            problem = Problem("“{value}” is not one of {choices}.", value=cell[:40], choices="○, △, ×")
            raise problem.at(line=line.number, field=name if name in line.cells.get("votes", ()) else "grade")
    return [{"annotator": name, "label": grade_of(cell)} for name, cell in cells.items()]


def as_number(cell: str) -> float:
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise Problem("The comma in “{value}” may mark thousands or decimals. Use a point.", value=text)
    if not re.fullmatch(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?", text):
        raise Problem("“{value}” is not a number.", value=cell[:40])
    return float(text.replace(",", "."))
