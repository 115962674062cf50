"""Tables of records. A kind says what the columns mean, and this reads and writes them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.text import normalise
from annotation.files.columns import Column, TableFormat
from annotation.files.edited_rows import EDITED, Edits, advise_updating, noting_edits, only_edits
from annotation.files.formats import GUESS, LIKELY, NO, SURE, Losses, Raw, ReadOptions, Writer
from annotation.files.headers import (
    EXTRA,
    HEADER_ROW,
    IGNORE,
    OTHER_ROLES,
    ColumnRole,
    Header,
    check_header,
    find_header,
    first_rows,
)
from annotation.files.json_text import parse_cell
from annotation.files.jsonl import to_json
from annotation.files.line_talks import is_talk
from annotation.files.questions import Question
from annotation.files.quoting import CELLS, QUOTES, asking_about_quotes
from annotation.files.sheets import Cell, Row, delimited, quoting_of, read_rows
from annotation.files.sources import Source
from annotation.files.stamps import STAMP, Stamp, cell_hash, opening
from annotation.files.workbook_writing import XLSX

SUFFIXES = (".csv", ".tsv", ".xlsx")
QUESTIONS = (HEADER_ROW, QUOTES)

ID = ColumnRole(_("Id"), "id|(record|item|utterance|context|発話|文脈)id|識別子")
ANNOTATOR = ColumnRole(
    _("Annotator"),
    "(annotator|worker|rater)(id|name)?|(作業者|評価者|アノテーター?|注釈者)(id|名)?",
    note=_("Columns read as the names of annotators: {names}."),
)
FINAL = ColumnRole(_("Final label"), "final|確定")
DIALOGUE_HEADINGS = "(dialog|dialogue|conversation|conv|session|chat|対話|会話|セッション)(id|no|番号)"
ENVELOPE = {
    "group": ColumnRole(_("Group"), f"group(id)?|グループ|{DIALOGUE_HEADINGS}"),
    "split": ColumnRole(_("Split"), "split|partition|分割"),
    "meta": ColumnRole(_("Metadata as JSON"), "meta|metadata|メタデータ"),
    STAMP: ColumnRole(_("An exported row's check"), "rowcheck"),
}

# What few records have gets no column of its own, but goes under this name in the `meta` cell.
_OURS, _RARE = "marubatsu", ("overlap", "finished_under", "copy_of")

_ERRORS = {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!", "#SPILL!"}
_SWITCHES = dict.fromkeys(["true", "yes", "y", "1", "1.0", "はい", "○", "〇", "◯", "o"], True)
_SWITCHES |= dict.fromkeys(["false", "no", "n", "0", "0.0", "いいえ", "×", "✕", "☓", "x"], False)


class Line(NamedTuple):
    """A row's filled cells, by role. A role that many columns have holds their cells by heading."""

    number: int
    cells: Json


@dataclass(frozen=True)
class Layout:
    """A format for one way to lay records out in a table."""

    name: str
    title: str
    roles: Mapping[str, ColumnRole]
    records: Callable[[Iterator[Line], Header, Source, ReadOptions], Iterator[tuple[int, Json]]]
    example: Sequence[Sequence[Cell]]
    QUESTIONS: Sequence[Question] = ()
    """Beside those of every table."""
    edits: Edits | None = None
    """For the layout in which records are exported, and may come back edited."""
    ids_suffice: bool = False
    """Whether a table that updates items may leave their texts out."""

    def roles_in(self, file: Source, options: ReadOptions) -> Mapping[str, ColumnRole]:
        if options.update and self.ids_suffice and "id" in find_header(file, self.roles, options).roles:
            return {name: role._replace(required=False) for name, role in self.roles.items()}
        return self.roles

    def fit(self, file: Source, options: ReadOptions) -> int:
        if not _may_be_table(file, options):
            return NO
        is_named = file.suffix in SUFFIXES or file.is_workbook or file.is_parquet
        try:
            header = find_header(file, self.roles, options)
        except Problem:
            if is_named:
                raise
            return NO
        rows = first_rows(file, options)
        is_wide = 2 * sum(len(row.cells) > 1 for row in rows) > len(rows)
        if not header.missing(self.roles_in(file, options)) and (
            is_named or is_wide or header.recognised(self.roles) > 1
        ):
            is_told = file.is_parquet and options.columns  # so no format of records may take it
            return (SURE + 1 if is_told else LIKELY) + header.recognised(self.roles)
        # Sentences have commas too, but not the same number each.
        is_even = is_wide and len({len(row.cells) for row in rows}) == 1 and file.suffix != ".txt"
        return GUESS if is_named or is_even or (is_wide and "\t" in file.head) else NO

    def nearness(self, file: Source, options: ReadOptions) -> tuple[int, int]:
        """Of layouts that all lack a column, the nearest asks for it."""
        header = find_header(file, self.roles, options)
        missing = len(header.missing(self.roles))
        return header.recognised(self.roles) - missing, -missing

    def read(self, files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
        for file in files:
            header = find_header(file, self.roles, options, further=True)
            with located(file=file.name, line=header.line):
                check_header(header, file, self.roles_in(file, options), options)
            rows = read_rows(file, _quotes(file, options))
            lines: Iterator[Line] = islice(self._lines(rows, header, options.losses), options.most_rows)
            lines = self._only_edits(lines, options) if STAMP in header.roles else lines
            try:
                with located(file=file.name), asking_about_quotes():
                    for number, record in self.records(lines, header, file, options):
                        yield Raw(record, file.name, number)
            except Problem as problem:
                if EDITED in options.notes and not problem.advice:
                    advise_updating(problem)
                raise

    def _only_edits(self, lines: Iterator[Line], options: ReadOptions) -> Iterator[Line]:
        if not self.edits or (options.update and options.known is None):
            return lines
        if options.known is None:
            return map(Line._make, noting_edits(lines, options.notes))
        texts = [name for name, role in self.roles.items() if role.required]
        return map(Line._make, only_edits(lines, options.known, texts, self.edits))

    def by_heading(self, file: Source) -> Iterator[tuple[int, Json]]:
        """Each row's filled cells, for a format that knows the headings itself."""
        header = find_header(file, self.roles, ReadOptions())
        plain = header._replace(roles=[EXTRA] * len(header.roles))
        with located(file=file.name):
            for number, cells in self._lines(read_rows(file), plain, Losses()):
                yield number, cells[EXTRA]

    def _lines(self, rows: Iterable[Row], header: Header, losses: Losses) -> Iterator[Line]:
        many = {EXTRA, *(name for name, role in self.roles.items() if role.many)}
        errors = () if "final" in header.roles else _ERRORS  # an export's texts are what they are
        # Two columns with one heading are told apart by their number.
        names = [
            heading if header.headings.count(heading) == 1 else f"{heading} ({number})"
            for number, heading in enumerate(header.headings, start=1)
        ]
        for number, cells in rows:
            if number <= header.line or (len(cells) > 1 and cells == header.headings):  # tables joined
                continue
            if len(cells) > len(names):
                raise Problem(
                    "This row has {cells} cells, but the header has {headings}. Give every column a "
                    "heading, and put a text that holds the separator in quotation marks.",
                    cells=len(cells),
                    headings=len(names),
                ).at(line=number)
            filled: Json = {}
            for name, role, cell in zip(names, header.roles, cells, strict=False):
                if not cell.strip():
                    continue
                if cell in errors and role not in OTHER_ROLES:
                    problem = Problem(
                        "“{value}” is a spreadsheet's error. Correct or empty the cell.", value=cell
                    )
                    raise problem.at(line=number, field=name)
                if role == IGNORE:
                    losses[_("Cells in columns that were left out: {count}.")] += 1
                elif role in many:
                    filled.setdefault(role, {})[name] = cell
                    losses[_("Cells of other columns, kept under “meta”: {count}.")] += role == EXTRA
                else:
                    filled[role] = cell
            if filled:
                yield Line(number, filled)


def _may_be_table(file: Source, options: ReadOptions) -> bool:
    """Parquet with lists in its cells holds records, unless the researcher says what its columns are."""
    if not file.is_parquet:
        return not is_json(file) and not is_talk(file)
    with file.open_parquet() as table:
        return table.is_flat or bool(options.columns)


def is_json(file: Source) -> bool:
    return file.head.lstrip().startswith(("{", "[{"))


def _quotes(file: Source, options: ReadOptions) -> str | None:
    likely, line = quoting_of(file, options.most_rows)
    if not line:
        return options.ask(QUOTES, otherwise=likely or CELLS) if options.told.get(QUOTES.name) else likely
    unclear = Problem(
        "A quotation mark in this row either opens a cell of several lines or is part of a text."
    )
    quotes = options.ask(QUOTES, otherwise=likely or unclear.at(file=file.name, line=line))
    sentence = _("Quotation marks were read as part of the text, first on line {names}.")
    if quotes == CELLS:
        sentence = _("Lines between quotation marks were read as one cell, first on line {names}.")
    options.notes.add(sentence, str(line))
    return quotes


def envelope_of(lines: Sequence[Line]) -> Json:
    """The fields that all kinds share, from the rows of one record."""
    record: Json = {
        name: given.strip() for name in ("id", "group", "split") if (given := the_one(lines, name))
    }
    if not isinstance(stamp := lines[0].cells.get(STAMP, ""), str):  # `only_edits` has read it
        record[STAMP] = Stamp(*stamp)
    meta: Json = {}
    extras = [cells.get(EXTRA, {}) for _number, cells in lines]
    for heading in dict.fromkeys(heading for each in extras for heading in each):
        values = [each.get(heading, "") for each in extras]
        meta[heading] = max(values) if len({*values} - {""}) == 1 else values  # else one for each row
    for _number, cells in reversed(lines):
        if "meta" in cells:
            parsed = parse_cell(cells["meta"])
            meta |= parsed if isinstance(parsed, dict) else {"meta": cells["meta"]}
    if isinstance(ours := meta.get(_OURS), dict) and ours and ours.keys() <= {*_RARE, _OURS}:
        record |= {name: ours[name] for name in _RARE if name in ours}
        del meta[_OURS]
        meta |= {_OURS: ours[_OURS]} if _OURS in ours else {}
    is_emptied = STAMP in record and any("meta" in cells for _number, cells in lines)
    return record | ({"meta": meta} if meta or is_emptied else {})


def _meta_cell(record: Json) -> str | None:
    meta = record.get("meta") or {}
    ours = {name: record[name] for name in _RARE if name in record}
    ours |= {_OURS: meta[_OURS]} if _OURS in meta else {}  # a user's field of that name
    return to_json(meta | ({_OURS: ours} if ours else {})) if meta or ours else None


def the_one(lines: Sequence[Line], role: str) -> str | None:
    """What the rows of one record say in a column, where it is enough for one to say it."""
    filled = [(number, cells[role]) for number, cells in lines if role in cells]
    for number, cell in filled:
        if cell.strip() != filled[0][1].strip():
            problem = Problem(
                "This differs from line {line}, which is of the same record.", line=filled[0][0]
            )
            raise problem.at(line=number, field=role)
    return filled[0][1] if filled else None


def as_switch(cell: str) -> bool:
    try:
        return _SWITCHES[normalise(cell)]
    except KeyError:
        raise Problem("“{value}” is neither true nor false.", value=cell[:40]) from None


def table_writers(headings: Sequence[str], rows_of: Callable[[Json], Iterable[Json]]) -> dict[str, Writer]:
    """`rows_of` gives the cells of a record's rows by heading, less those that all kinds share.

    A cell that it leaves out is as in the row above, since a table of votes repeats most of each row.
    """
    names = ["id", *headings, "group", "split", "meta"]

    def rows(records: Iterable[Json], table: TableFormat) -> Iterator[list[bytes]]:
        def prepare(place: int, cell: Cell) -> tuple[int, bytes, str]:
            return place, table.spell(place, cell), cell_hash(names[place], cell) if place else ""

        columns = {name: Column(partial(prepare, place)) for place, name in enumerate(names)}
        yield (header := [table.spell(place, name) for place, name in enumerate([*names, STAMP])])
        before, _heading, after = header[-1].partition(STAMP.encode())  # a check needs no escaping either
        empty = [table.spell(place, None) for place in range(len(header))]
        for record in records:
            row, hashes = empty.copy(), [""] * len(names)
            shared = {name: record.get(name) for name in ("id", "group", "split")}
            for name, cell in (shared | {"meta": _meta_cell(record)}).items():
                place, row[place], hashes[place] = columns[name][cell]
            start = opening(record[STAMP]) if STAMP in record else None
            for cells in rows_of(record):
                for name, cell in cells.items():
                    place, row[place], hashes[place] = columns[name][cell]
                if start:
                    row[-1] = before + (start + "".join(hashes)).encode() + after
                yield row

    def writer(title: str, table: TableFormat) -> Writer:
        return Writer(
            title, title.lower(), lambda records, _lost: table.pack(rows(records, table)), is_stamped=True
        )

    return {
        "csv": writer("CSV", delimited(",")),
        "tsv": writer("TSV", delimited("\t")),
        "xlsx": writer("xlsx", XLSX),
    }
