"""Speakers, grades and numbers as people write them in a table."""

import re
import unicodedata

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.text import normalise
from annotation.files.headers import EXTRA, Column, ColumnRole
from annotation.files.layouts import Line
from ranking.domain.records import GRADE_SPELLINGS
from ranking.domain.rules import TRIANGLE

NAMELESS = "imported"

_PERSON = re.compile(
    r"(annotator|worker|rater|judge|grade|label|評価者?|判定者?|作業者|アノテーター?)[ _-]?(\d+|[a-z])$"
    r"|(さん|氏)$"
)
_TICK = re.compile(
    r"確認|済|チェック|完了|フラグ|対象|除外|削除|重複|修正|有無|可否|要否|有効|承認|公開|^要"
    r"|\?$|^(is|has)[ _]|check|flag"
    r"|(?<![a-z])(done|ok|seen|keep|skip|valid|(review|verifi|confirm|approv|exclud|includ)ed?)(?![a-z])"
)


def grade_of(cell: str) -> str | None:
    return GRADE_SPELLINGS.get(cell.strip().lower())


def _marks_role(column: Column) -> str | None:
    """A column of ○ and × holds someone's grades, or only ticks off the rows."""
    grades = [grade for cell in column.cells if (grade := grade_of(cell))]
    # A slip in one cell must be named as such, and not turn its column into metadata.
    if column.role != EXTRA or 2 * len(grades) <= len(column.cells):
        return None
    heading = normalise(column.heading[:100])
    is_true_or_false = {normalise(cell) for cell in column.cells} <= {"t", "f"}
    may_be_ticks = TRIANGLE not in grades or is_true_or_false
    if _PERSON.search(heading):
        return "votes"
    if may_be_ticks and ("grade" in column.beside or _TICK.search(heading)):
        return EXTRA
    if "annotator" in column.beside:
        return EXTRA if "grade" in column.beside else "grade"
    return "votes"


GRADE = ColumnRole(
    _("Grade"),
    "grade|vote|label|rating|judge?ment|breakdown|評価|判定|ラベル|評定",
    note=_("Columns read as grades: {names}."),
)
VOTES = ColumnRole(
    _("Grades of the person in the heading"),
    "(?!)",
    many=True,
    by_cells=_marks_role,
    note=_("Columns read as the grades of one person each: {names}."),
)


def votes_in(line: Line) -> list[Json]:
    """A grade with no annotator beside it is of one nameless person."""
    cells = dict(line.cells.get("votes", {}))
    reasons = {}
    if "grade" in line.cells:
        cells[name := line.cells.get("annotator", NAMELESS).strip()] = line.cells["grade"]
        reasons[name] = {"reason": line.cells["reason"].strip()} if "reason" in line.cells else {}
    elif "reason" in line.cells:
        raise Problem("Only △ and × take a reason.").at(line=line.number, field="reason")
    for name, cell in cells.items():
        if not grade_of(cell):
            problem = Problem("“{value}” is not one of {choices}.", value=cell[:40], choices="○, △, ×")
            raise problem.at(line=line.number, field=name if name in line.cells.get("votes", ()) else "grade")
    return [
        {"annotator": name, "label": grade_of(cell)} | reasons.get(name, {}) for name, cell in cells.items()
    ]


def as_number(cell: str) -> float:
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise Problem("The comma in “{value}” may mark thousands or decimals. Use a point.", value=text)
    if re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+\.\d+", text):
        text = text.replace(",", "")
    if not re.fullmatch(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?", text):
        raise Problem("“{value}” is not a number.", value=cell[:40])
    return float(text.replace(",", "."))
