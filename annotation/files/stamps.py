"""The check on each row of an exported sheet. When the sheet comes back, it tells which cells were edited.

It is `r`, a digest of the item as it then was, a hyphen, and a short hash of each filled cell.
"""

import base64
import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from annotation.core import Json

STAMP = "row_check"

_LENGTH = 6
_STAMP = re.compile(r"r([0-9a-f]{10})-([a-z2-7]*)")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_DIGITS = 9  # a spreadsheet may save no more than it shows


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
    return bare.lower() if bare.lower() in ("true", "false") else re.sub(r"\r\n?", "\n", cell)


@lru_cache(maxsize=4096)
def _hash(role: str, cell: str) -> str:
    hashed = hashlib.blake2s(f"{role}:{as_saved(cell)}".encode(errors="replace"), digest_size=5)
    return base64.b32encode(hashed.digest())[:_LENGTH].decode().lower()


def stamp_of(state: str, cells: Iterable[tuple[str, object]]) -> str:
    """`cells` go by their role."""
    return f"r{state[:10]}-" + "".join(
        _hash(role, str(cell)) for role, cell in cells if cell not in (None, "")
    )


def read_stamp(cells: Json) -> Stamp:
    """Of one row. In a row without a check, as in a new one, every cell was typed."""
    found = _STAMP.fullmatch(cells.get(STAMP, "").strip())
    hashes = set(re.findall("." * _LENGTH, found[2])) if found else set()
    edited = [
        role
        for role, cell in cells.items()
        if role not in ("id", STAMP)
        and any(
            _hash(role, each) not in hashes for each in (cell.values() if isinstance(cell, dict) else [cell])
        )
    ]
    return Stamp([found[1]] if found else [], edited)


def is_current(stamp: Stamp, state: str) -> bool:
    return all(map(state.startswith, stamp.states))
