"""Reading the files that users bring."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Self, cast

from bs4.dammit import EncodingDetector, UnicodeDammit

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.files import parquet
from annotation.files.json_text import parse_object, values_in

MAX_MEGABYTES = 1024
MAX_MEMBERS = 100_000
MAX_FOLDER_DEPTH = 32
MAX_LINE = 10_000_000

_BLOCK = 2**22
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"
_ENCODINGS = ["utf-8", "euc_jp", "cp932", "cp1252"]  # the strictest first
_WITHIN_A_CHARACTER = bytes(range(0x40, 0x100))


@dataclass(frozen=True, eq=False)
class Source:
    path: Path | zipfile.Path
    name: str
    """What messages call the file. An upload is stored under another name than its sender gave it."""
    container: str = ""
    """The name of the folder or archive in which it was found."""
    sheet: str = ""
    """Which sheet of a workbook is meant, if not the first that has any rows."""

    @classmethod
    def at(cls, path: str | Path) -> Self:
        return cls(Path(path), str(Path(path)))

    def files(self) -> list["Source"]:
        """The files in this folder or zip archive, by name; or this file itself."""
        with located(file=self.name), _readable():
            if self.path.is_dir():
                return list(self._walk(self.path, self.name))
            with self.path.open("rb") as file:
                if file.read(len(_ZIP_MAGIC)) != _ZIP_MAGIC or self.is_workbook:
                    return [self]
            return list(self._walk(zipfile.Path(open_archive(str(self.path))), self.name))

    def _walk(self, folder: Path | zipfile.Path, name: str, depth: int = 0) -> Iterator["Source"]:
        if depth > MAX_FOLDER_DEPTH:
            raise Problem("Folders are nested more than {limit} levels deep.", limit=MAX_FOLDER_DEPTH)
        for path in (folder / each for each in sorted(child.name for child in folder.iterdir())):
            if path.name.startswith((".", "__MACOSX", "~$")):
                continue
            if path.is_dir():
                yield from self._walk(path, f"{name}/{path.name}", depth + 1)
            else:
                yield Source(path, f"{name}/{path.name}", container=self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its bytes, unpacked if it is gzipped."""
        with located(file=self.name), _readable(), self.path.open("rb") as file:
            is_gzip = file.peek(2).startswith(_GZIP_MAGIC)  # type: ignore[attr-defined]
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_gzip else file

    def measure(self) -> int:
        """Its unpacked size. This refuses a file past the limit long before reading its records would."""
        if self.is_parquet:
            with self.open_parquet() as table:
                return check_size(table.size)
        with self.open() as file:
            size = file.seek(0, io.SEEK_END) if isinstance(file, io.BufferedReader) else 0
            while block := file.read(_BLOCK):
                check_size(size := size + len(block))
            return check_size(size)

    @cached_property
    def is_workbook(self) -> bool:
        with self.open() as file:
            if file.read(len(_ZIP_MAGIC)) != _ZIP_MAGIC:
                return False
        self.measure()
        with self.open() as file:
            return "xl/workbook.xml" in open_archive(file).namelist()

    @cached_property
    def is_parquet(self) -> bool:
        with self.open() as file:
            return file.read(len(parquet.MAGIC)) == parquet.MAGIC or self.suffix == ".parquet"

    @contextmanager
    def open_parquet(self) -> Iterator[parquet.Parquet]:
        with self.open() as file:
            yield parquet.Parquet(file, self.name, check_size)

    @cached_property
    def encoding(self) -> str:
        """Its byte order mark, or else its first stretch that is not ASCII, stands for the whole file."""
        with self.open() as file:
            block, passed = file.read(_BLOCK), 0
            if marked := EncodingDetector.strip_byte_order_mark(block)[1]:
                return marked
            while block and block.isascii():
                passed += block.count(b"\n")
                block = file.read(_BLOCK)
            if more := file.read(_BLOCK):
                block += more.rstrip(_WITHIN_A_CHARACTER)
            decoded = UnicodeDammit(block, user_encodings=_ENCODINGS)
            known = decoded.original_encoding in _ENCODINGS and not decoded.contains_replacement_characters
            if block and not known:
                raise _damaged(passed + block.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1)
            return decoded.original_encoding or "utf-8"

    def pieces(self, most: int) -> Iterator[str]:
        """Its text, line by line with the line ends. A line longer than `most` comes in several pieces."""
        return self._parquet_pieces(most) if self.is_parquet else self._text_pieces(most)

    def _parquet_pieces(self, most: int) -> Iterator[str]:
        """Its rows as JSON Lines, so that every format of records reads it."""
        with self.open_parquet() as table:
            for line in parquet.as_lines(table.rows()):
                yield from (line[start : start + most] for start in range(0, len(line), most))

    def _text_pieces(self, most: int) -> Iterator[str]:
        with self.open() as file:
            text = io.TextIOWrapper(file, self.encoding, "surrogateescape", newline="")
            number, at_start = 1, True
            try:
                while piece := text.readline(most):
                    if _ESCAPED_BYTE.search(piece):
                        raise _damaged(number)
                    # Files joined end to end have a byte order mark at each joint.
                    yield piece.lstrip("\ufeff") if at_start else piece
                    at_start = piece[-1] in "\r\n"
                    number += at_start
            except UnicodeDecodeError:
                raise _damaged(line=0) from None

    def whole_lines(self) -> Iterator[str]:
        """Every line, with its end."""
        for number, line in enumerate(self.pieces(MAX_LINE + 3), start=1):
            if len(line) > MAX_LINE:
                problem = Problem("A line has more than {limit} characters.", limit=MAX_LINE)
                raise problem.at(file=self.name, line=number)
            yield line

    def lines(self) -> Iterator[tuple[int, str]]:
        """The numbered lines that are not blank, stripped."""
        for number, line in enumerate(self.whole_lines(), start=1):
            if line := line.strip():
                yield number, line

    @property
    def head(self) -> str:
        """Enough of its beginning to recognise a format by. A workbook has none."""
        return _head(self)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    def objects(self) -> Iterator[tuple[int, Json]]:
        """The numbered objects of a JSON Lines file."""
        for number, line in self.lines():
            with located(file=self.name, line=number):
                record = parse_object(line)
            yield number, record

    def values(self) -> Iterator[tuple[int, Json]]:
        """The numbered objects of a JSON list, or of documents, however they are laid out in lines."""
        with located(file=self.name):
            yield from values_in(self.pieces(_BLOCK), MAX_LINE)

    def records(self) -> Iterator[tuple[int, Json]]:
        """JSON Lines, or what is plainly the same laid out otherwise."""
        return (
            self.values() if re.match(r"\s*(\[|\{([^\r\n]*[{\[,])? *[\r\n])", self.head) else self.objects()
        )


# Every format asks for these in turn, and an archive may hold too many files to keep them for all.
@lru_cache(maxsize=4)
def _head(source: Source) -> str:
    with source.open() as file:
        if file.read(len(_OLD_OFFICE_MAGIC)) == _OLD_OFFICE_MAGIC:
            raise Problem("This is an old or password-protected Office file. Save it as .xlsx or CSV.")
    return "" if source.is_workbook else "".join(islice(source.pieces(2**14), 200))


@lru_cache(maxsize=4)
def first_records(source: Source) -> list[Json]:
    """As far as it is JSON."""
    found: list[Json] = []
    with suppress(Problem):
        for _, record in islice(source.records(), 200) if source.head.lstrip().startswith(("{", "[")) else ():
            found.append(record)
    return found


def first_keys(source: Source) -> set[str]:
    return {key for record in first_records(source)[:1] for key in record}


def open_archive(file: str | IO[bytes]) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    if len(archive.infolist()) > MAX_MEMBERS:
        raise Problem("The archive holds more than {limit} files.", limit=MAX_MEMBERS)
    check_size(sum(member.file_size for member in archive.infolist()))
    return archive


def check_size(size: int) -> int:
    if size > MAX_MEGABYTES * 2**20:
        raise Problem("The file holds more than {limit} MB. Split it into parts.", limit=MAX_MEGABYTES)
    return size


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


def _damaged(line: int) -> Problem:
    return Problem("The file is damaged, or is not text in UTF-8, UTF-16 or Shift_JIS.").at(line=line)
