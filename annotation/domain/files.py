"""Reading the files that users bring."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bs4 import UnicodeDammit

from annotation.domain import Json
from annotation.domain.problems import Problem, located
from annotation.domain.shapes import MAX_DEPTH

MAX_MEGABYTES = 256

_GZIP_MAGIC = b"\x1f\x8b"
_ENCODINGS = ["utf-8", "cp932", "cp1252"]
_BY_BYTE_ORDER_MARK = ["utf-16le", "utf-16be", "utf-32le", "utf-32be"]


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    """What messages call the file. An upload is stored under another name than its sender gave it."""

    @classmethod
    def at(cls, path: str | Path) -> Self:
        return cls(Path(path), str(path))

    def lines(self) -> Iterator[tuple[int, str]]:
        """The numbered lines that are not blank."""
        with located(file=self.name):
            text = _decode(self._read())
        for number, line in enumerate(io.StringIO(text, newline=None), start=1):
            # Files joined end to end have a byte order mark at each joint.
            if line := line.lstrip("\ufeff").strip():
                yield number, line

    def objects(self) -> Iterator[tuple[int, Json]]:
        """The numbered objects of a JSON Lines file."""
        for number, line in self.lines():
            with located(file=self.name, line=number):
                record = parse_object(line)
            yield number, record

    def _read(self) -> bytes:
        limit = MAX_MEGABYTES * 2**20
        try:
            with self.path.open("rb") as file:
                stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
                data = stream.read(limit + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise Problem("The gzip file is damaged or cut short.") from None
        except OSError as error:
            raise Problem("The file cannot be read: {reason}.", reason=error.strerror) from None
        if len(data) > limit:
            raise Problem("The file holds more than {limit} MB. Split it into parts.", limit=MAX_MEGABYTES)
        return data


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


def _decode(data: bytes) -> str:
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    known = decoded.original_encoding in _ENCODINGS + _BY_BYTE_ORDER_MARK
    if data and (not known or decoded.contains_replacement_characters):
        before_damage = data.decode(errors="replace").partition("\ufffd")[0]
        problem = Problem("The file is damaged, or is not text in UTF-8, UTF-16 or Shift_JIS.")
        raise problem.at(line=before_damage.count("\n") + 1)
    return decoded.unicode_markup or ""
