"""Finding a table's header, and what each of its columns holds."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from annotation.domain.files import Source
from annotation.domain.formats import Options
from annotation.domain.problems import Problem
from annotation.domain.problems import gettext_noop as _
from annotation.domain.sheets import Row, read_rows
from annotation.domain.text import normalise

EXTRA, IGNORE = "extra", "ignore"
OTHER_ROLES = {EXTRA: _("Keep as metadata"), IGNORE: _("Leave out")}

_MOST_TITLE_ROWS = 30
_LONGEST_HEADING = 300  # any file's first lines are tried, and a long run of brackets would take minutes


class Role(NamedTuple):
    """What a column may hold."""

    caption: str
    headings: str
    """A pattern for its usual headings, folded."""
    required: bool = False
    many: bool = False
    looks_like: Callable[[str], object] | None = None
    """Tells a column by its cells, where its heading says nothing."""


class Header(NamedTuple):
    line: int
    headings: list[str]
    roles: list[str]
    sample: list[Row]

    def missing(self, roles: Mapping[str, Role]) -> list[str]:
        return [name for name, role in roles.items() if role.required and name not in self.roles]

    @property
    def recognised(self) -> int:
        return len(set(self.roles) - OTHER_ROLES.keys())


def fold(heading: str) -> str:
    """Without case, width, punctuation or a remark in brackets, so that `Text (required)` is `text`."""
    return re.sub(r"(?<=.)[(\[【].*[)\]】]|[\W_]", "", normalise(heading[:_LONGEST_HEADING]))


@lru_cache(maxsize=8)
def first_rows(source: Source) -> list[Row]:
    return list(islice(read_rows(source), 200))


def find_header(source: Source, roles: Mapping[str, Role], options: Options) -> Header:
    """The row that names the most columns; if none names what is required, the first that is full."""
    rows = first_rows(source)
    if not rows:
        raise Problem("The file holds no records.").at(file=source.name)
    widths = sorted(len(row.cells) for row in rows)
    if not options.has_header:
        headers = [_header(Row(0, [""] * widths[-1]), rows, roles, options)]
    else:
        above = enumerate(rows[:_MOST_TITLE_ROWS], start=1)
        headers = [_header(row, rows[below:], roles, options) for below, row in above]
    usual = widths[len(widths) // 2]
    if named := [each for each in headers if not each.missing(roles)]:
        best = max(named, key=lambda each: (each.recognised, len(each.headings) >= usual))
    else:
        best = next((each for each in headers if len(each.headings) >= usual), headers[0])
    return best._replace(roles=_by_their_cells(best, roles, options))


def _header(row: Row, sample: list[Row], roles: Mapping[str, Role], options: Options) -> Header:
    """A column without a heading goes by its number."""
    headings = [cell.strip() or str(number) for number, cell in enumerate(row.cells, start=1)]
    chosen = {normalise(heading): role for heading, role in options.columns.items()}
    taken = {role for role in chosen.values() if role in roles and not roles[role].many}

    def role_of(number: int, heading: str) -> str:
        if role := chosen.get(normalise(heading)) or chosen.get(f"#{number}"):
            return role
        folded = fold(heading)
        fitting = (name for name, role in roles.items() if re.fullmatch(role.headings, folded))
        unknown = EXTRA if row.cells[number - 1].strip() else IGNORE
        return next((name for name in fitting if name not in taken), unknown)

    return Header(row.line, headings, [role_of(*each) for each in enumerate(headings, start=1)], sample)


def _by_their_cells(header: Header, roles: Mapping[str, Role], options: Options) -> list[str]:
    chosen = set(map(normalise, options.columns))
    found = list(header.roles)
    for index, heading in enumerate(header.headings):
        cells = [cell for row in header.sample for cell in row.cells[index : index + 1] if cell.strip()]
        if found[index] == EXTRA and cells and not chosen & {normalise(heading), f"#{index + 1}"}:
            for name, role in roles.items():
                # A slip in one cell must be named as such, and not turn its column into metadata.
                if role.looks_like and 2 * sum(bool(role.looks_like(cell)) for cell in cells) > len(cells):
                    found[index] = name
    return found


def check_header(header: Header, roles: Mapping[str, Role], options: Options) -> None:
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
        raise Problem(
            "No column is recognised as “{role}” among: {headings}. "
            "Choose one in the preview, or with --column HEADING={role}.",
            role=missing[0],
            headings=headings,
        )
    for name, role in roles.items():
        rivals = _headed(header, name)
        if len(rivals) > 1 and not role.many:
            raise Problem(
                "The columns “{first}” and “{second}” could both be “{role}”. "
                "Choose one in the preview, or with --column HEADING={role}.",
                first=rivals[0],
                second=rivals[1],
                role=name,
            )


def _headed(header: Header, role: str) -> Sequence[str]:
    return [heading for heading, own in zip(header.headings, header.roles, strict=True) if own == role]
