"""Completion codes, and matching what a platform collected with the people who worked."""

import re
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from annotation.domain.text import normalise

_SIGNS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that is read for another
_GAP = r"[-‐‑–—−ー _]?"  # what a hyphen becomes when someone types it again
_CODE = re.compile(rf"(?<![a-z0-9])mb{_GAP}([a-z0-9]{{4}}){_GAP}([a-z0-9]{{4}})(?![a-z0-9])")
_HEADING = re.compile(r"\b(code|participant)s?\b|コード")


class Finding(StrEnum):
    HEADING = "heading"
    MATCHED = "matched"
    REUSED = "reused"
    UNKNOWN = "unknown"
    UNATTRIBUTED = "unattributed"  # the right fixed code, from no one whom we know
    NOT_HANDED_IN = "not_handed_in"


class Holder(NamedTuple):
    code: str
    platform_id: str


class Match(NamedTuple):
    cells: Sequence[str]
    finding: Finding
    holder: int | None = None
    is_paid: bool = False
    """No one is paid on two rows, or on a row that names someone else."""


def new_code() -> str:
    first, second = ("".join(secrets.choice(_SIGNS) for _ in range(4)) for _ in range(2))
    return f"MB-{first}-{second}"


def match(rows: Sequence[Sequence[str]], holders: Mapping[int, Holder], fixed_code: str = "") -> list[Match]:
    """One match for each row, whatever its columns, and then one for each holder who is paid on none."""
    by_code = {normalise(holder.code): key for key, holder in holders.items()}
    by_id = {normalise(holder.platform_id): key for key, holder in holders.items() if holder.platform_id}
    fixed = fixed_code and re.compile(rf"(?<![a-z0-9]){re.escape(normalise(fixed_code))}(?![a-z0-9])")
    claims: list[tuple[Sequence[str], int | None, int | None, bool]] = []
    for cells in rows:
        text = normalise(" | ".join(cells))
        words = [*map(normalise, cells), *text.split()]
        # The longest, as a row's number may equal someone's short id.
        named = by_id.get(max(by_id.keys() & set(words), key=len, default=""))
        codes = [f"mb-{first}-{second}" for first, second in _CODE.findall(text)]
        owner = next((by_code[code] for code in codes if code in by_code), None)
        has_fixed = bool(fixed and fixed.search(text))
        if text.strip("| "):
            claims.append((cells, named if has_fixed and owner is None else owner, named, has_fixed))

    uses = Counter(owner for _, owner, _, _ in claims)
    # Of the rows with one person's code, the one that also has their id is theirs.
    theirs = {
        owner: index for index, (_, owner, named, _) in reversed(list(enumerate(claims))) if named is None
    }
    theirs |= {
        owner: index for index, (_, owner, named, _) in reversed(list(enumerate(claims))) if named == owner
    }
    matches = []
    for index, (cells, owner, _, has_fixed) in enumerate(claims):
        if index == 0 and owner is None and not has_fixed and _HEADING.search(normalise(" ".join(cells))):
            matches.append(Match(cells, Finding.HEADING))
        elif owner is None:
            matches.append(Match(cells, Finding.UNATTRIBUTED if has_fixed else Finding.UNKNOWN))
        else:
            is_paid = theirs.get(owner) == index
            finding = Finding.MATCHED if is_paid and uses[owner] == 1 else Finding.REUSED
            matches.append(Match(cells, finding, owner, is_paid))
    return matches + [Match((), Finding.NOT_HANDED_IN, key, True) for key in holders if key not in theirs]
