"""The check on each row of an exported sheet. When the sheet comes back, it tells which cells were edited.

It is `r`, a digest of the item as it then was, a hyphen, and a short hash of each filled cell.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from annotation.core import Json
from annotation.files.columns import Cell

STAMP = "row_check"

_LENGTH = 6
_STAMP = re.compile(r"r([0-9a-f]{10})-([a-z2-7]*)")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_DIGITS = 9  # a spreadsheet may save no more than it shows
_BASE32 = "abcdefghijklmnopqrstuvwxyz234567"
_PAIRS = [first + second for first in _BASE32 for second in _BASE32]


class Stamp(NamedTuple):
    """What the rows of one record tell."""

    states: list[str]
    """The digests of the item, as of each export that they are from."""
    edited: list[str]
    """The roles of the cells that someone has typed in."""


def as_saved(cell: str) -> str:
    """The same for a cell before and after a spreadsheet has opened and saved it."""
    bare = cell.strip()
    if _NUMBER.fullmatch(bare):
        return f"{float(bare):.{_DIGITS}g}" if "." in bare else bare.lstrip("+0")
    lower = bare.lower()
    return lower if lower in ("true", "false") else cell.replace("\r\n", "\n").replace("\r", "\n")


def _origins(cell: str) -> Iterator[str]:
    """What the cell may have been when it was exported, if no one has typed in it. The likeliest is first."""
    yield cell
    yield unicodedata.normalize("NFC", cell)
    if _NUMBER.fullmatch(number := cell.strip().replace("−", "-").replace(",", ".")):
        # Its point may be gone, as in 0 for 0.0, and a last digit 5 may have been rounded from either side.
        yield from (f"{float(number) * nudge:.15e}" for nudge in (1 - 1e-12, 1 + 1e-12))


def is_untouched(cell: str, exported: str) -> bool:
    return as_saved(exported) in map(as_saved, _origins(cell))


def cell_hash(role: str, cell: Cell) -> str:
    """The start of its digest in base 32, for which the standard library takes longer than for the digest."""
    if cell in (None, ""):
        return ""
    hashed = hashlib.blake2s(f"{role}:{as_saved(str(cell))}".encode(errors="replace"), digest_size=5)
    bits = int.from_bytes(hashed.digest())
    return _PAIRS[bits >> 30] + _PAIRS[bits >> 20 & 1023] + _PAIRS[bits >> 10 & 1023]


def opening(state: str) -> str:
    """What a row's check has before the hashes of its cells, from its item's digest."""
    return f"r{state[:10]}-"


_read_hash = lru_cache(maxsize=4096)(cell_hash)


def read_stamp(cells: Json) -> Stamp:
    """Of one row. In a row without a check, as in a new one, every cell was typed."""
    found = _STAMP.fullmatch(cells.get(STAMP, "").strip())
    hashes = set(re.findall("." * _LENGTH, found[2])) if found else set()
    edited = [
        role
        for role, cell in cells.items()
        if role not in ("id", STAMP)
        and any(
            hashes.isdisjoint(_read_hash(role, origin) for origin in _origins(each))
            for each in (cell.values() if isinstance(cell, dict) else [cell])
        )
    ]
    return Stamp([found[1]] if found else [], edited)


def is_current(stamp: Stamp, state: str) -> bool:
    return all(map(state.startswith, stamp.states))
