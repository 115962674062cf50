"""Reading the files that users bring."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self, cast

from bs4 import UnicodeDammit

from annotation.domain import Json
from annotation.domain.problems import Problem, located
from annotation.domain.shapes import MAX_DEPTH

MAX_MEGABYTES = 256
MAX_LINE = 10_000_000

_HEAD_BYTES = 2**22
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_ENCODINGS = ["utf-8", "cp932", "cp1252"]
_BY_BYTE_ORDER_MARK = ["utf-16le", "utf-16be", "utf-32le", "utf-32be"]


@dataclass(frozen=True)
class Source:
    path: Path | zipfile.Path
    name: str
    """What messages call the file. An upload is stored under another name than its sender gave it."""
    container: str = ""
    """The name of the folder or archive in which it was found."""

    @classmethod
    def at(cls, path: str | Path) -> Self:
        return cls(Path(path), str(Path(path)))

    def files(self) -> list["Source"]:
        """The files in this folder or zip archive, by name; or this file itself."""
        with located(file=self.name), _readable():
            if self.path.is_dir():
                return list(self._walk(self.path, self.name))
            with self.path.open("rb") as file:
                if file.read(len(_ZIP_MAGIC)) != _ZIP_MAGIC:
                    return [self]
            archive = zipfile.ZipFile(str(self.path))
            _check_size(sum(member.file_size for member in archive.infolist()))
            return list(self._walk(zipfile.Path(archive), self.name))

    def _walk(self, folder: Path | zipfile.Path, name: str) -> Iterator["Source"]:
        for path in (folder / each for each in sorted(child.name for child in folder.iterdir())):
            if path.name.startswith((".", "__MACOSX")):
                continue
            if path.is_dir():
                yield from self._walk(path, f"{name}/{path.name}")
            else:
                yield Source(path, f"{name}/{path.name}", container=self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its bytes, unpacked if it is gzipped."""
        with located(file=self.name), _readable(), self.path.open("rb") as file:
            is_gzip = file.peek(2).startswith(_GZIP_MAGIC)  # type: ignore[attr-defined]
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_gzip else file

    def text(self) -> str:
        with self.open() as file:
            data = file.read(MAX_MEGABYTES * 2**20 + 1)
            _check_size(len(data))
            return _decode(data).unicode_markup or ""

    def lines(self) -> Iterator[tuple[int, str]]:
        """The numbered lines that are not blank."""
        return _not_blank(io.StringIO(self.text(), newline=None))

    def streamed_lines(self) -> Iterator[tuple[int, str]]:
        """The same for a file of any size. Its beginning must stand for the encoding of the rest."""
        with self.open() as file:
            head = file.read(_HEAD_BYTES)
            whole_lines = head[: head.rfind(b"\n")] if len(head) == _HEAD_BYTES and b"\n" in head else head
            file.seek(0)
            text = io.TextIOWrapper(
                file, _decode(whole_lines).original_encoding or "utf-8", "surrogateescape"
            )
            for number, line in _not_blank(iter(lambda: text.readline(MAX_LINE), "")):
                if len(line) >= MAX_LINE - 1:
                    raise Problem("A line has more than {limit} characters.", limit=MAX_LINE).at(line=number)
                if _ESCAPED_BYTE.search(line):
                    raise _damaged(number)
                yield number, line

    def objects(self) -> Iterator[tuple[int, Json]]:
        """The numbered objects of a JSON Lines file."""
        for number, line in self.lines():
            with located(file=self.name, line=number):
                record = parse_object(line)
            yield number, record


def _not_blank(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, start=1):
        # Files joined end to end have a byte order mark at each joint.
        if line := line.lstrip("\ufeff").strip():
            yield number, line


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error):
        raise Problem("The packed file is damaged or cut short.") from None
    except (OSError, RuntimeError) as error:  # zipfile refuses a password or an odd method with the latter
        raise Problem(
            "The file cannot be read: {reason}.", reason=getattr(error, "strerror", error)
        ) from None


def _check_size(size: int) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise Problem("The file holds more than {limit} MB. Split it into parts.", limit=MAX_MEGABYTES)


def parse_object(line: str) -> Json:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise Problem(
            "This is not valid JSON ({reason}, column {column}). Each line must hold one whole record.",
            reason=error.msg.removesuffix(" at"),
            column=error.colno,
        ) from None
    except RecursionError:
        raise Problem("The JSON is nested more than {limit} levels deep.", limit=MAX_DEPTH) from None
    except ValueError:
        raise Problem("A number has too many digits.") from None
    if not isinstance(record, dict):
        raise Problem("Each line must hold one JSON object, in braces.")
    return record


def _decode(data: bytes) -> UnicodeDammit:
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    known = decoded.original_encoding in _ENCODINGS + _BY_BYTE_ORDER_MARK
    if data and (not known or decoded.contains_replacement_characters):
        raise _damaged(line=data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1)
    return decoded


def _damaged(line: int) -> Problem:
    return Problem("The file is damaged, or is not text in UTF-8, UTF-16 or Shift_JIS.").at(line=line)
