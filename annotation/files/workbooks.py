"""Reading xlsx, a row at a time."""

import re
import shutil
import warnings
import weakref
from collections.abc import Iterator
from datetime import datetime, time
from tempfile import TemporaryFile
from typing import Any

from annotation.core.problems import Problem
from annotation.files.merged_cells import filled_down
from annotation.files.sources import Source

_SPELLED = re.compile("_x([0-9A-Fa-f]{4})_")  # a character that XML cannot hold

# An import looks into a workbook several times.
_opened: weakref.WeakKeyDictionary[Source, list[Any]] = weakref.WeakKeyDictionary()


def read_sheet(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows of its sheet, or of the first that has any. A formula gives its stored result."""
    for sheet in _sheets(source):
        if source.sheet not in ("", sheet.title):
            continue
        found = False
        for line, cells in _rows(source, sheet):
            found = found or any(cells)
            yield line, cells
        if found:
            return


def each_sheet(source: Source) -> list[Source]:
    """A workbook with several filled sheets is as a folder of tables."""
    titles = [sheet.title for sheet in _sheets(source) if any(any(row) for _, row in _rows(source, sheet))]
    if len(titles) < 2:
        return [source]
    return [Source(source.path, f"{source.name}/{title}", source.name, title) for title in titles]


def _sheets(source: Source) -> list[Any]:
    from annotation.files.lazy_sheets import visible_sheets  # slow to load, and most commands never need it

    if source not in _opened:
        copy = TemporaryFile()  # noqa: SIM115 (a workbook is read by seeking, which is slow in a packed file)
        weakref.finalize(source, copy.close)
        with source.open() as file:
            shutil.copyfileobj(file, copy)
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles that it would not keep
                _opened[source] = visible_sheets(copy)
        except Exception as error:  # openpyxl lets every error of its parsers through
            raise _damaged(source) from error
    return _opened[source]


def _rows(source: Source, sheet: Any) -> Iterator[tuple[int, list[str]]]:
    try:
        texts = ([_as_text(value) for value in values] for values in sheet.iter_rows(values_only=True))
        yield from filled_down(enumerate(texts, start=1), sheet.merges)
    except Exception as error:
        raise _damaged(source) from error


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return _SPELLED.sub(lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)


def _damaged(source: Source) -> Problem:
    return Problem("The workbook is damaged. Save it again as .xlsx or CSV.").at(file=source.name)
