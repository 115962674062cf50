"""Work on each cell of a table that is being written. Most of a row repeats the rows above it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import getitem
from typing import TypeVar

T = TypeVar("T")
Cell = str | int | float | None

_MOST_KEPT = 64  # for each column, so that long texts take little memory


class _Column(dict[Cell, T]):
    """A dict, as `lru_cache` takes several times as long to find a value."""

    def __init__(self, work: Callable[[Cell], T]) -> None:
        self.work = work

    def __missing__(self, cell: Cell) -> T:
        if len(self) >= _MOST_KEPT:
            self.clear()
        done = self.work(cell)
        if cell != 0:  # 0 and 0.0 are one key, but a row's check tells them apart
            self[cell] = done
        return done


def by_column(work: Callable[[int, Cell], T]) -> Callable[[Sequence[Cell]], Iterator[T]]:
    """Gives `work(place, cell)` for each cell of a row."""
    columns: list[_Column[T]] = []

    def of_row(row: Sequence[Cell]) -> Iterator[T]:
        while len(columns) < len(row):
            columns.append(_Column(partial(work, len(columns))))
        return map(getitem, columns, row)

    return of_row
