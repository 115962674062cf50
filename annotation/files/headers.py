"""A table's header, and what each of its columns holds."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.text import normalise
from annotation.files.formats import ReadOptions
from annotation.files.header_row import Guess, Known, guess_header
from annotation.files.questions import Question
from annotation.files.quoting import QUOTES, asking_about_quotes
from annotation.files.sheets import Row, read_rows
from annotation.files.sources import Source

EXTRA, IGNORE = "extra", "ignore"
OTHER_ROLES = {EXTRA: _("Keep as metadata"), IGNORE: _("Leave out")}

NO_HEADER = "none"
HEADER_ROW = Question("header_row", _("Header row"), {NO_HEADER: _("The table has no header row")})

_ROWS_SAMPLED = 200
_ROWS_OFFERED = 10
_LONGEST_HEADING = 300  # any file's first lines are tried, and a long run of brackets would take minutes


class Column(NamedTuple):
    heading: str
    role: str
    """As its heading has it."""
    cells: list[str]
    """The first that are filled."""
    beside: Sequence[str]
    """The roles that the table's headings give."""


class ColumnRole(NamedTuple):
    """What a column may hold."""

    caption: str
    headings: str
    """A pattern for its usual headings, folded."""
    required: bool = False
    many: bool = False
    by_cells: Callable[[Column], str | None] | None = None
    """The role of a column whose cells look like this one's. `EXTRA` sets it aside."""
    note: str = ""
    """Names the columns in the report, where a mistake would invent people."""
    by_rows: Callable[["Header"], int | None] | None = None
    """Its column, where no heading names it. It is one of those that would be kept as metadata."""


class Header(NamedTuple):
    line: int
    """0 if the table has none."""
    headings: list[str]
    roles: list[str]
    sample: list[Row]
    is_doubtful: bool = False
    may_be_title: bool = False
    set_aside: Sequence[str] = ()

    def missing(self, roles: Mapping[str, ColumnRole]) -> list[str]:
        return [name for name, role in roles.items() if role.required and name not in self.roles]

    def recognised(self, roles: Mapping[str, ColumnRole]) -> int:
        return len(roles.keys() & self.roles)

    def headed(self, role: str) -> list[str]:
        return [heading for heading, own in zip(self.headings, self.roles, strict=True) if own == role]


def fold(heading: str) -> str:
    """Without case, width, punctuation or a remark in brackets, so that `Text (required)` is `text`."""
    return re.sub(r"(?<=.)[(\[【].*[)\]】]|[\W_]", "", normalise(heading[:_LONGEST_HEADING]))


def first_rows(source: Source, options: ReadOptions) -> list[Row]:
    with asking_about_quotes():
        return _first_rows(source, _told(QUOTES, options))


@lru_cache(maxsize=8)
def _first_rows(source: Source, quotes: str) -> list[Row]:
    return list(islice(read_rows(source, quotes), _ROWS_SAMPLED))


def _told(question: Question, options: ReadOptions) -> str:
    return normalise((options.told.get(question.name) or [""])[-1])


def find_header(
    source: Source, roles: Mapping[str, ColumnRole], options: ReadOptions, further: bool = False
) -> Header:
    """It says and asks nothing, since every file is tried as a table.

    `further` reads on for the cells of a column that is empty at first, as where people took turns.
    """
    rows = first_rows(source, options)
    if not rows:
        raise Problem("The file holds no records.").at(file=source.name)
    known = Guess(rows[0]) if source.is_parquet else _told_row(rows, options)
    row, is_doubtful, may_be_title = known or _guess(rows, roles, options)
    row = row or Row(0, [""] * max(len(each.cells) for each in rows))
    sample = [each for each in rows if each.line > row.line]
    header = Header(
        row.line, _headings(row), _by_headings(row, roles, options.columns), sample, is_doubtful, may_be_title
    )
    later = islice(read_rows(source, _told(QUOTES, options)), options.most_rows) if further else ()
    with asking_about_quotes():
        return _by_rows(_by_cells(header, later, roles, options), roles, options)


def _told_row(rows: list[Row], options: ReadOptions) -> Guess | None:
    if (told := _told(HEADER_ROW, options)) == NO_HEADER:
        return Guess(None)
    return next((Guess(row) for row in rows if str(row.line) == told), None)


def _guess(rows: list[Row], roles: Mapping[str, ColumnRole], options: ReadOptions) -> Guess:
    """A column that is named by its heading shows the header. One that is named by number shows nothing."""
    named = {normalise(heading) for heading in options.columns if not re.fullmatch(r"#\d+", heading)}

    def known(row: Row) -> Known:
        found = _by_headings(row, roles, {})
        required = {name for name, role in roles.items() if role.required}
        return Known({index for index, role in enumerate(found) if role in roles}, required <= {*found})

    guess = guess_header(rows, known)
    # A column without a heading goes by its number too, which any record might hold.
    for row in (
        [*filter(None, [guess.row]), *rows[: 1 if all(map(str.isdecimal, named)) else None]] if named else ()
    ):
        if named <= {normalise(cell) for cell in row.cells}:
            return Guess(row)
    return guess


def _headings(row: Row) -> list[str]:
    """A column without a heading goes by its number."""
    return [cell.strip() or str(number) for number, cell in enumerate(row.cells, start=1)]


def _chosen(headings: list[str], columns: Mapping[str, str]) -> list[str | None]:
    chosen = {normalise(heading): role for heading, role in columns.items()}
    return [
        chosen.get(normalise(heading)) or chosen.get(f"#{number}") if chosen else None
        for number, heading in enumerate(headings, start=1)
    ]


def _by_headings(row: Row, roles: Mapping[str, ColumnRole], columns: Mapping[str, str]) -> list[str]:
    taken = {role for role in columns.values() if role in roles and not roles[role].many}

    def role_of(cell: str) -> str:
        folded = fold(cell)
        fitting = (name for name, role in roles.items() if re.fullmatch(role.headings, folded))
        return next((name for name in fitting if name not in taken), EXTRA if cell.strip() else IGNORE)

    chosen = _chosen(_headings(row), columns)
    return [role or role_of(cell) for cell, role in zip(row.cells, chosen, strict=True)]


def _by_cells(
    header: Header, later: Iterable[Row], roles: Mapping[str, ColumnRole], options: ReadOptions
) -> Header:
    chosen = _chosen(header.headings, options.columns)
    open_columns = [index for index, role in enumerate(header.roles) if role != IGNORE and not chosen[index]]
    sample = [row for row in header.sample if row.cells != header.headings]
    cells = _filled(sample, open_columns)
    if empty := [index for index in open_columns if header.roles[index] == EXTRA and not cells[index]]:
        cells |= _filled(islice(later, _ROWS_SAMPLED, None), empty)
    found, set_aside = list(header.roles), []
    for index in filter(cells.get, open_columns):
        column = Column(header.headings[index], found[index], cells[index], header.roles)
        told = (role.by_cells(column) for role in roles.values() if role.by_cells)
        if role := next(filter(None, told), None):
            found[index] = role
            set_aside += [column.heading] * (role == EXTRA)
    return header._replace(roles=found, set_aside=set_aside)


def _by_rows(header: Header, roles: Mapping[str, ColumnRole], options: ReadOptions) -> Header:
    found, chosen = list(header.roles), _chosen(header.headings, options.columns)
    for name, role in roles.items():
        index = role.by_rows(header) if role.by_rows and name not in found else None
        if index is not None and not chosen[index]:
            found[index] = name
    return header._replace(roles=found)


def _filled(rows: Iterable[Row], columns: list[int]) -> dict[int, list[str]]:
    cells: dict[int, list[str]] = {index: [] for index in columns}
    for row in rows:
        for index, own in cells.items():
            if len(own) < _ROWS_SAMPLED and index < len(row.cells) and row.cells[index].strip():
                own.append(row.cells[index])
    return cells


def check_header(
    header: Header, source: Source, roles: Mapping[str, ColumnRole], options: ReadOptions
) -> None:
    """Refuse what is unclear, and report what was decided."""
    _check_row(header, first_rows(source, options), roles, options)
    _check_roles(header, roles, options)
    for name, role in roles.items():
        if role.note and name in header.roles:
            options.notes.add(role.note, *header.headed(name))
    if header.set_aside:
        aside = _("Columns of ticks or marks that are no one's grades, kept under “meta”: {names}.")
        options.notes.add(aside, *header.set_aside)


def _check_row(
    header: Header, rows: list[Row], roles: Mapping[str, ColumnRole], options: ReadOptions
) -> None:
    above = [row for row in rows if row.line < header.line]
    offered = {str(row.line): _quoted(row) for row in rows[: len(above) + _ROWS_OFFERED]}
    default: str | Problem = str(header.line or NO_HEADER)
    if header.is_doubtful and not header.missing(roles):
        default = Problem("This row could be the header or a record.")
    elif header.may_be_title and not header.missing(roles):
        default = Problem("This row could be the header, or a title above it.")
    options.ask(HEADER_ROW, offered, otherwise=default)
    if above:
        options.notes.add(_("Passed over above the header: line {names}."), *map(_quoted, above))
    if not header.line:
        options.notes.add(_("The table has no header, so its first row is a record."))
    elif above or options.columns:
        options.notes.add(_("The header is line {names}."), _quoted(rows[len(above)]))


def _quoted(row: Row) -> str:
    cells = " | ".join(" ".join(cell[:60].split()) for cell in row.cells)
    return f"{row.line}: {cells[:50]}{'…' * (len(cells) > 50)}"


def _check_roles(header: Header, roles: Mapping[str, ColumnRole], options: ReadOptions) -> None:
    headings = ", ".join(header.headings)[:300]
    there = {*map(normalise, header.headings), *(f"#{index + 1}" for index in range(len(header.headings)))}
    for heading, chosen in options.columns.items():
        if normalise(heading) not in there:
            raise Problem(
                "No column is headed “{name}”. There are: {headings}.", name=heading, headings=headings
            )
        if chosen not in roles and chosen not in OTHER_ROLES:
            choices = ", ".join([*roles, *OTHER_ROLES])
            raise Problem("“{value}” is not one of {choices}.", value=chosen, choices=choices)
    if missing := header.missing(roles):
        raise _lacking(missing[0], header, headings)
    for name, role in roles.items():
        rivals = header.headed(name)
        if len(rivals) > 1 and not role.many:
            raise Problem(
                "The columns “{first}” and “{second}” could both be “{role}”. "
                "Choose one in the preview, or with --column HEADING={role}.",
                first=rivals[0],
                second=rivals[1],
                role=name,
            )


def _lacking(role: str, header: Header, headings: str) -> Problem:
    if not header.line:
        return Problem(
            "The table has no header to tell which column is “{role}”. "
            "Choose one in the preview, or with --column '#NUMBER={role}'.",
            role=role,
        )
    problem = Problem(
        "No column is recognised as “{role}” among: {headings}. "
        "Choose one in the preview, or with --column HEADING={role}.",
        role=role,
        headings=headings,
    )
    problem.advice = Problem("If another row is the header, or none, say so there or with --header-row.")
    return problem
