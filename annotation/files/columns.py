"""Work on each cell of a table that is being written. Most of a row repeats the rows above it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import getitem
from typing import NamedTuple, TypeVar

T = TypeVar("T")
Cell = str | int | float | None

_MOST_KEPT = 64  # for each column, so that long texts take little memory


class Column(dict[Cell, T]):
    """What `work` makes of each cell. A dict, as `lru_cache` takes several times as long to find a value."""

    def __init__(self, work: Callable[[Cell], T]) -> None:
        self.work = work

    def __missing__(self, cell: Cell) -> T:
        if len(self) >= _MOST_KEPT:
            self.clear()
        done = self.work(cell)
        if cell != 0:  # 0 and 0.0 are one key, but a row's check tells them apart
            self[cell] = done
        return done


class TableFormat(NamedTuple):
    spell: Callable[[int, Cell], bytes]
    """A cell as the file has it, given its column's place."""
    pack: Callable[[Iterable[Iterable[bytes]]], Iterator[bytes]]
    """The file, from rows of spelled cells. It is done with a row before it takes the next."""

    def write(self, rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
        columns: list[Column[bytes]] = []

        def spelled(row: Sequence[Cell]) -> Iterator[bytes]:
            while len(columns) < len(row):
                columns.append(Column(partial(self.spell, len(columns))))
            return map(getitem, columns, row)

        return self.pack(map(spelled, rows))
