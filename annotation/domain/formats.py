"""A file format is a module that turns files into native records, which are then checked as any other."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from annotation.domain import Json
from annotation.domain.files import Source


class Raw(NamedTuple):
    """A native record, and where a message about it should point."""

    record: Json
    file: str
    line: int = 0
    field: str = ""


class Format(Protocol):
    def claims(self, file: Source) -> bool: ...

    def read(self, files: Sequence[Source], split: str | None) -> Iterator[Raw]:
        """`split` is the one that the import names. A format that only numbers rows puts it in the ids."""


class Formats(Protocol):
    """A kind's `formats` package."""

    READERS: Mapping[str, Format]
    """What it reads beside native records."""
