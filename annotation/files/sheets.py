"""CSV, TSV and xlsx: read as people save them, and written so that a spreadsheet runs nothing."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from statistics import multimode
from typing import NamedTuple

from annotation.files import workbooks
from annotation.files.columns import Cell, TableFormat
from annotation.files.quoting import TEXT, Quoting, StrayQuote, quoting_in
from annotation.files.sources import MAX_LINE, Source
from annotation.files.spools import chunked
from annotation.files.workbook_writing import write_xlsx

__all__ = ["Cell", "Row", "delimited", "quoting_of", "read_rows", "write_csv", "write_xlsx"]

_DELIMITERS = "\t;,|"
_LINES_SAMPLED = 200
_FENCE = "```"  # around a table that was copied from a chat
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# Japanese Excel starts a formula at full width too. Apostrophes before one are guarded so as to come back.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")

csv.field_size_limit(MAX_LINE)


class Row(NamedTuple):
    line: int
    cells: list[str]
    """As they were written, less the empty ones at the end."""


class _Dialect(NamedTuple):
    delimiter: str
    skipped: int
    is_spaced: bool
    is_fenced: bool
    width: int


def read_rows(source: Source, quotes: str | None = None) -> Iterator[Row]:
    """The rows that are not empty: of a text file, or of a workbook's first visible sheet that has any."""
    for line, cells in _read_any(source, quotes):
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield Row(line, cells)


def _read_any(source: Source, quotes: str | None) -> Iterator[tuple[int, list[str]]]:
    if source.is_parquet:
        with source.open_parquet() as table:
            yield from enumerate(table.table(), start=1)
    else:
        yield from workbooks.read_sheet(source) if source.is_workbook else _read_text(source, quotes)


@lru_cache(maxsize=8)
def quoting_of(source: Source, most_lines: int | None) -> Quoting:
    if source.is_workbook or source.is_parquet:
        return Quoting()
    dialect = _dialect(source)
    if most_lines and dialect.delimiter == "\t":  # one stray mark anywhere shows that a script wrote it
        return quoting_of(source, None)
    return quoting_in(islice(source.whole_lines(), most_lines), dialect.delimiter, dialect.width)


def write_csv(rows: Iterable[Sequence[Cell]], delimiter: str = ",") -> Iterator[bytes]:
    return delimited(delimiter).write(rows)


def delimited(delimiter: str) -> TableFormat:
    """UTF-8 with a byte order mark, without which Japanese Excel would take it for Shift_JIS."""
    needs_quotes, between = re.compile(f'[{re.escape(delimiter)}"\r\n]').search, delimiter.encode()

    # `csv.writer` would go through every character of a cell again in each row that repeats it.
    def spell(_place: int, cell: Cell) -> bytes:
        text = _guarded(cell)
        return ('"' + text.replace('"', '""') + '"' if needs_quotes(text) else text).encode()

    def pack(rows: Iterable[Iterable[bytes]]) -> Iterator[bytes]:
        yield codecs.BOM_UTF8
        yield from chunked(between.join(row) + b"\r\n" for row in rows)

    return TableFormat(spell, pack)


def _guarded(cell: Cell) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else str(cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


@lru_cache(maxsize=8)
def _dialect(source: Source) -> _Dialect:
    head = list(islice(source.whole_lines(), _LINES_SAMPLED))
    declared = _DECLARED.fullmatch(head[0]) if head else None
    delimiter = declared[1] if declared else _delimiter(head, source.name)
    skipped = int(bool(declared))
    widths = [len(row) for row in csv.reader(head[skipped:], delimiter=delimiter) if "".join(row).strip()]
    # `a, b, c`: where the first row has a space after each separator, it is not part of the cells.
    is_spaced = delimiter != "\t" and _is_spaced(head[skipped:], delimiter)
    is_fenced = "".join(head[:1]).startswith(_FENCE)
    return _Dialect(delimiter, skipped, is_spaced, is_fenced, max(multimode(widths), default=1))


def _read_text(source: Source, quotes: str | None) -> Iterator[tuple[int, list[str]]]:
    delimiter, skipped, is_spaced, is_fenced, _width = _dialect(source)
    is_bare = (quotes or (delimiter == "\t" and quoting_of(source, None).likely)) == TEXT
    reader = csv.reader(
        islice(source.whole_lines(), skipped, None),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL,
        skipinitialspace=is_spaced,
        strict=True,
    )
    line = 1 + skipped
    try:
        for cells in reader:
            if not (is_fenced and cells and cells[0].startswith(_FENCE)):
                yield line, [_unguarded(cell) for cell in cells]
            line = reader.line_num + 1 + skipped
    except csv.Error:
        raise StrayQuote().at(file=source.name, line=line) from None


def _delimiter(head: list[str], name: str) -> str:
    """The one that cuts the most rows, and the most evenly. A table of one column has only its name."""

    def fit(delimiter: str) -> tuple[float, float]:
        widths = [len(row) for row in csv.reader(head, delimiter=delimiter) if "".join(row).strip()]
        cut = Counter(width for width in widths if width > 1)
        return (cut.total() / len(widths), max(cut.values()) / len(widths)) if cut else (0, 0)

    best = max(_DELIMITERS, key=fit)
    # Titles may stand above the header, so it is enough if the last two rows are cut.
    last = [line for line in head if line.strip()][-2:]
    is_cut = fit(best)[0] > 1 / 3 or all(best in line for line in last)
    return best if is_cut else "\t" if ".tsv" in name.lower() else ","


def _is_spaced(head: list[str], delimiter: str) -> bool:
    first = next((line for line in head if delimiter in line.strip(f"{delimiter}\r\n")), "")
    return 0 < first.count(delimiter) == first.count(f"{delimiter} ")
