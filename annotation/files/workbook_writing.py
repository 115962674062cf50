"""A workbook of one sheet, written straight as the XML of ECMA-376.

A spreadsheet library makes objects for each cell, which takes longer than all the rest of an export.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from string import ascii_uppercase

from annotation.core.problems import Problem
from annotation.files.columns import Cell, TableFormat
from annotation.files.spools import chunked, encoded, zipped_bytes

MAX_CELL = 32_767
MAX_ROWS = 2**20
MAX_BYTES = zipfile.ZIP64_LIMIT  # a larger sheet needs a kind of archive that not every spreadsheet opens

# XML cannot hold these, or would turn them into others. The format spells them as _x000D_.
_UNSPELLABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ROW = "\0"  # stands for a row's number, and is in no text once that is spelled
_FORMULA_STARTS = "=+-@＝＋－＠"

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_STYLE = 'numFmtId="0" fontId="0" fillId="0" borderId="0"'


def _links(**targets: str) -> str:
    links = (f'<Relationship Id="{id}" Type="{_LINKS}/{id}" Target="{to}"/>' for id, to in targets.items())
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'


_SHEET = "xl/worksheets/sheet1.xml"
_FRAME = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPES}.sheet.main+xml"/>'
        f'<Override PartName="/xl/styles.xml" ContentType="{_TYPES}.styles+xml"/>'
        f'<Override PartName="/{_SHEET}" ContentType="{_TYPES}.worksheet+xml"/></Types>'
    ),
    "_rels/.rels": _links(officeDocument="xl/workbook.xml"),
    "xl/workbook.xml": (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets></workbook>'
    ),
    "xl/_rels/workbook.xml.rels": _links(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
    "xl/styles.xml": (
        f'<styleSheet xmlns="{_MAIN}">'
        '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
        '<fills count="2"><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        f'<cellStyleXfs count="1"><xf {_STYLE}/></cellStyleXfs>'
        f'<cellXfs count="2"><xf {_STYLE} xfId="0"/><xf {_STYLE} xfId="0" quotePrefix="1"/></cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    ),
}


def write_xlsx(rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """Every text is stored as text, so `=1+1` is no formula and `007` no number."""
    return XLSX.write(rows)


def _pack(rows: Iterable[Iterable[bytes]]) -> Iterator[bytes]:
    frame = [(name, encoded([_XML, text])) for name, text in _FRAME.items()]
    return zipped_bytes([*frame, (_SHEET, _within_limit(chunked(_sheet(rows))))])


def _within_limit(chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        if (size := size + len(chunk)) > MAX_BYTES:
            raise Problem("This is too much text for an xlsx sheet. Choose CSV.")
        yield chunk


def _sheet(rows: Iterable[Iterable[bytes]]) -> Iterator[bytes]:
    yield f'{_XML}<worksheet xmlns="{_MAIN}"><sheetData>'.encode()
    mark = _ROW.encode()
    for number, row in enumerate(rows, start=1):
        if number > MAX_ROWS:
            raise Problem("An xlsx sheet holds at most {limit} rows. Choose CSV.", limit=MAX_ROWS)
        digits = b"%d" % number
        yield b'<row r="%b">%b</row>' % (digits, b"".join(row).replace(mark, digits))
    yield b"</sheetData></worksheet>"


def _cell(place: int, value: Cell) -> bytes:
    if value is None or value == "":
        return b""
    return f'<c r="{_column(place)}{_ROW}"{_content(value)}</c>'.encode()


@cache
def _column(place: int) -> str:
    before, last = divmod(place, len(ascii_uppercase))
    return (_column(before - 1) if before else "") + ascii_uppercase[last]


def _content(value: str | float) -> str:
    """A cell's element, from after its address."""
    if not isinstance(value, str):
        return f' t="b"><v>{value:d}</v>' if isinstance(value, bool) else f' t="n"><v>{value}</v>'
    text = _UNSPELLABLE.sub(_spelled, value)
    if len(text) > MAX_CELL:
        raise Problem("An xlsx cell holds at most {limit} characters. Choose CSV.", limit=MAX_CELL)
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    style = ' s="1"' if value[0] in _FORMULA_STARTS else ""  # or editing the cell would make it a formula
    space = ' xml:space="preserve"' if text != text.strip() or "\n" in text else ""
    return f'{style} t="inlineStr"><is><t{space}>{text}</t></is>'


def _spelled(found: re.Match[str]) -> str:
    return f"_x{ord(found[0]):04X}_"


XLSX = TableFormat(_cell, _pack)
