"""An exported sheet that has come back, cut down to the cells that someone edited."""

import re
from collections.abc import Callable, Collection, Container, Iterator

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Notes
from annotation.files.spools import grouped
from annotation.files.stamps import STAMP, Stamp, read_stamp

Numbered = tuple[int, Json]

Edits = Callable[[Json, Collection[str]], Json]
"""From a row's cells and the roles of those that were edited, the cells of votes and labels that count."""

_PART = "_id"  # how the role ends that tells a record's parts apart, as in `candidate_id`
_MOST_DIGITS = 15  # a spreadsheet keeps no more
_REWRITTEN = re.compile(r"\d(\.\d+)?E\+\d+|\d+月\d+日|\d+/\d+/\d+|\d+-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")
"""What Excel makes of a long number, or of an id such as 3-12."""

EDITED = _("This sheet was edited after its export. Items that are already there change only with --update.")


def advise_updating(problem: Problem) -> Problem:
    problem.advice = Problem("To correct the item, import with --update, or tick that in the preview.")
    return problem


def noting_edits(lines: Iterator[Numbered], notes: Notes) -> Iterator[Numbered]:
    """For an import that does not update, and so would pass over an edited label without a word."""
    for number, cells in lines:
        if EDITED not in notes and (stamp := read_stamp(cells)).states and stamp.edited:
            notes.add(EDITED)
        yield number, cells


def only_edits(
    lines: Iterator[Numbered], known: Container[str], texts: Collection[str], edits: Edits
) -> Iterator[Numbered]:
    """The rows of a known id lose what was left alone, except their `texts`. Other rows stay whole."""
    lines = ((number, _with_own_id(number, cells, known)) for number, cells in lines)
    keyed = ((cells.get("id", "").strip() or f"\0{number}", (number, cells)) for number, cells in lines)
    for key, own in grouped(keyed):
        rows = [(number, cells) for number, cells in own]
        stamps = [read_stamp(cells) for _number, cells in rows]
        if key in known and any(stamp.states for stamp in stamps):
            yield from _cut_down(rows, stamps, texts, edits)
        else:
            yield from rows


def _with_own_id(number: int, cells: Json, known: Container[str]) -> Json:
    """An exported row whose id a spreadsheet has read as a number or a date must not become a new item."""
    key = cells.get("id", "").strip()
    if key in known or not cells.get(STAMP):
        return cells
    padded = [key.zfill(width) for width in range(len(key) + 1, _MOST_DIGITS + 1)] if key.isdigit() else []
    found = [each for each in padded if each in known]
    if len(found) > 1 or _REWRITTEN.fullmatch(key):
        raise Problem(
            "A spreadsheet seems to have rewritten the id “{id}”. Export as xlsx, which keeps ids as text. "
            "If the row is a new item, empty its row_check.",
            id=key,
        ).at(line=number, field="id")
    return cells | {"id": found[0]} if found else cells


def _cut_down(
    rows: list[Numbered], stamps: list[Stamp], texts: Collection[str], edits: Edits
) -> Iterator[Numbered]:
    def place(cells: Json, role: str) -> tuple[str, ...]:
        """A text with several columns is a part's own. Another is the whole record's."""
        parts = [cell.strip() for name, cell in cells.items() if name.endswith(_PART)]
        return (role, *(parts or [str(id(cells))])) if isinstance(cells[role], dict) else (role,)

    # A text stands on many rows, and it is enough to correct one of them.
    corrected = {
        place(cells, role): cells[role]
        for (_number, cells), stamp in zip(rows, stamps, strict=True)
        for role in texts
        if role in stamp.edited and stamp.states
    }
    whole = Stamp(
        sorted({state for stamp in stamps for state in stamp.states}),
        sorted({role for stamp in stamps for role in stamp.edited}),
    )
    for (number, cells), stamp in zip(rows, stamps, strict=True):
        kept = {
            role: cell
            for role, cell in cells.items()
            if role in ("id", *texts, *stamp.edited) or role.endswith(_PART)
        }
        for role in kept.keys() & texts:
            # A row that was added may repeat the old text, as its neighbours do.
            is_old = role not in stamp.edited or not stamp.states
            kept[role] = corrected.get(place(cells, role), cells[role]) if is_old else cells[role]
        yield number, kept | edits(cells, stamp.edited) | {STAMP: whole}
