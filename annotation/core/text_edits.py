"""Where a text's words stand after it was edited."""

from difflib import SequenceMatcher
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

_MOST_COMPARED = 250_000  # pairs of characters; beyond it, the commonest characters are not matched


class Stretch(NamedTuple):
    """Characters of the old text, and what became of them."""

    is_same: bool
    start: int
    end: int
    new_start: int
    new_end: int


class Moved(NamedTuple):
    start: int
    end: int
    is_cut: bool
    """Whether its words changed. It then covers whatever took their place, which may be nothing."""


@lru_cache(maxsize=64)
def stretches(old: str, new: str) -> list[Stretch]:
    """All of both texts, in order."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    is_long = (old_end - head) * (new_end - head) > _MOST_COMPARED
    matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end], autojunk=is_long)
    middle = [
        Stretch(tag == "equal", *(head + at for at in places)) for tag, *places in matcher.get_opcodes()
    ]
    return [Stretch(True, 0, head, 0, head), *middle, Stretch(True, old_end, len(old), new_end, len(new))]


def move(old: str, new: str, start: int, end: int) -> Moved:
    """The place of `old[start:end]` in the new text. What is typed just before or after it stays outside."""
    words, parts = old[start:end], stretches(old, new)
    first = next(part for part in parts if part.start <= start < part.end)
    last = next(part for part in parts if part.start < end <= part.end)
    new_start = first.new_start + (start - first.start if first.is_same else 0)
    new_end = last.new_end - (last.end - end if last.is_same else 0)
    # The comparison may pair the wrong characters, as in 京都 and 京王線で京都, and words may change places.
    found = new.find(words, new_start, new_end)
    if found < 0 and old.count(words) == new.count(words) == 1:
        found = new.find(words)
    if found >= 0:
        return Moved(found, found + len(words), False)
    inner = new[new_start:new_end]
    new_start += len(inner) - len(inner.lstrip())
    return Moved(new_start, new_start + len(inner.strip()), True)


def _shared_start(one: str, other: str) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071 (these are texts, not paths)
