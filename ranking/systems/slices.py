"""The systems' means for each value of a field."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from ranking.domain.leaderboard import Replies, Standing, ranked

MOST_SLICES = 20


class Slice(TypedDict):
    value: str | None
    """A value or a range of numbers; null for the replies that lack the field."""
    systems: list[Standing]


def slices(replies: Replies, values: Sequence[str | float | None]) -> tuple[list[Slice], int]:
    """Those with the most replies, in the order of their values, and how many further ones there are."""
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(set(numbers)) > MOST_SLICES:
        keys = _quarters(values, numbers)
    else:
        keys = [_key(value) for value in values]
    sizes = Counter(keys)
    kept = sorted(key for key, _ in sizes.most_common(MOST_SLICES))
    places = {key: place for place, key in enumerate(kept)}
    place_of = np.array([places.get(key, -1) for key in keys])
    found: list[Slice] = [
        {"value": key[2], "systems": [each.standing() for each in ranked(replies.where(place_of == place))]}
        for key, place in places.items()
    ]
    return found, len(sizes) - len(kept)


_Key = tuple[int, float, str | None]
"""What a slice is sorted by, and then its caption: numbers come first, and what is missing last."""


def _key(value: str | float | None) -> _Key:
    if value is None:
        return 2, 0, None
    return (1, 0, value) if isinstance(value, str) else (0, value, _written(value))


def _quarters(values: Sequence[str | float | None], numbers: list[float]) -> list[_Key]:
    """Many different numbers, such as lengths, go into four ranges with about as many replies each."""
    ordered = sorted(numbers)
    tops = [ordered[(len(ordered) * quarter - 1) // 4] for quarter in (1, 2, 3, 4)]
    ranges: dict[int, list[float]] = {}
    for number in dict.fromkeys(ordered):
        ranges.setdefault(sum(number > top for top in tops), []).append(number)
    keys: dict[object, _Key] = {}
    for within in ranges.values():
        caption = " – ".join(dict.fromkeys(map(_written, (within[0], within[-1]))))
        keys |= dict.fromkeys(within, (0, within[0], caption))
    return [keys.get(value) or _key(value) for value in values]


def _written(number: float) -> str:
    return str(number).removesuffix(".0")
