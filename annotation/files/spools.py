"""Holding more records than fit in memory, and packing what is written from them."""

import json
import sqlite3
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import Any

from annotation.core.batches import batched_by_size

_LEAST_SQUEEZED = 1024  # bytes. Compressing a smaller file takes longer than making it, and saves little


def grouped(pairs: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Iterator[Any]]]:
    """The JSON values of each key, wherever they stood. Keys come in the order of their first value."""
    # With no name, the database is a temporary file. A download may be read by one thread after another.
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        spool.execute("CREATE TABLE pair (key TEXT, value TEXT)")
        spool.executemany(
            "INSERT INTO pair VALUES (?, ?)", ((json.dumps(k), json.dumps(v)) for k, v in pairs)
        )
        rows = spool.execute("SELECT key, value FROM pair ORDER BY min(rowid) OVER (PARTITION BY key), rowid")
        for key, own in groupby(rows, itemgetter(0)):
            yield json.loads(key), (json.loads(value) for _, value in own)


def encoded(texts: Iterable[str]) -> Iterator[bytes]:
    return ("".join(batch).encode() for batch in batched_by_size(texts, len))


def chunked(pieces: Iterable[bytes]) -> Iterator[bytes]:
    return map(b"".join, batched_by_size(pieces, len))


class Outlet:
    """A file that cannot seek, so that each byte is written once and in order."""

    closed = False

    def __init__(self) -> None:
        self.held: list[bytes] = []

    def write(self, data: bytes) -> int:
        self.held.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def take(self) -> bytes:
        data, self.held = b"".join(self.held), []
        return data


def zipped(files: Iterable[tuple[str, Iterable[str]]]) -> Iterator[bytes]:
    """An archive of text files, each given by its name and its lines."""
    return zipped_bytes((name, encoded(lines)) for name, lines in files)


def zipped_bytes(
    files: Iterable[tuple[str, Iterable[bytes]]], compression: int = zipfile.ZIP_DEFLATED
) -> Iterator[bytes]:
    outlet = Outlet()
    # The usual level takes three times as long as the quickest.
    with zipfile.ZipFile(outlet, "w", compression, compresslevel=1) as archive:
        for name, chunks in files:
            with archive.open(name, "w") as member:
                for data in chunks:
                    member.write(data)
                    yield outlet.take()
    yield outlet.take()


def zipped_whole(files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """An archive of many files, each of which is in memory."""
    outlet = Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        for batch in batched_by_size(files, lambda file: len(file[1])):
            for name, data in batch:
                level = 1 if len(data) >= _LEAST_SQUEEZED else 0
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, level)
            yield outlet.take()
    yield outlet.take()
