"""Parquet, as a container: its rows are read as JSON records or as a table's, whichever a format wants."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

from annotation.core import Json
from annotation.core.problems import Problem

MAGIC = b"PAR1\x15"  # with the sign that follows it in every file, so that no text is taken for one

_ROWS_AT_ONCE = 256
_SHARD = re.compile(r"(train|dev|validation|test)(-\d{5}-of-\d{5}(-\w+)?)?\.parquet")  # as a hub names them
_INDEX = re.compile(r"__index_level_\d+__")  # pandas' row numbers


class Parquet:
    def __init__(self, file: IO[bytes], name: str, check_size: Callable[[int], object]) -> None:
        from pyarrow.parquet import ParquetFile  # slow to load, and most commands never need it

        with _readable():
            self._file = ParquetFile(file)
            self._schema = self._file.schema_arrow
        self._check_size = check_size
        self._columns = [each for each in self._schema.names if not _INDEX.fullmatch(each)]
        named = _SHARD.fullmatch(PurePosixPath(name).name)
        self._split = {"split": named[1]} if named and not {"split", "partition"} & {*self._columns} else {}
        self.headings = [*self._columns, *self._split]

    @property
    def size(self) -> int:
        """Unpacked. A value that many rows repeat may count once."""
        about = self._file.metadata
        return sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))

    @property
    def is_flat(self) -> bool:
        return not any(field.type.num_fields for field in self._schema)

    def rows(self) -> Iterator[Json]:
        """Without their empty fields, since a column cannot tell those from missing ones."""
        with _readable():
            features, size = _features(self._schema.metadata or {}), 0
            for batch in self._file.iter_batches(_ROWS_AT_ONCE, columns=self._columns, use_threads=False):
                self._check_size(size := size + batch.nbytes)
                for row in batch.to_pylist(maps_as_pydicts="strict"):
                    yield _plain(row, features) | self._split

    def table(self) -> Iterator[list[str]]:
        yield list(self.headings)
        for row in self.rows():
            yield [_as_cell(row.get(heading, "")) for heading in self.headings]


@contextmanager
def _readable() -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except Problem:
        raise
    except (ArrowException, OSError, ValueError, KeyError, OverflowError):
        raise Problem(
            "The Parquet file is damaged or cut short. If it is from a Git repository, fetch it with Git LFS."
        ) from None


def _features(metadata: Mapping[bytes, bytes]) -> Any:
    """What Hugging Face's `datasets` notes of each column. Only there are the names of numbered labels."""
    noted = json.loads(metadata.get(b"huggingface", b"{}"))
    return _part(_part(noted, "info"), "features")


def _part(feature: Any, name: str) -> Any:
    return feature.get(name) if isinstance(feature, dict) else None


def _plain(value: Any, feature: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, str):
        return _parsed(value) if _part(feature, "_type") == "Json" else value
    if isinstance(value, dict):
        if _part(feature, "_type") == "Sequence":  # of objects, which is stored as an object of lists
            feature = feature.get("feature")
        fields = ((str(name), _plain(inner, _part(feature, name))) for name, inner in value.items())
        return {
            name: _as_meta(inner) if name == "meta" else inner for name, inner in fields if inner is not None
        }
    if isinstance(value, list):
        inner = feature[0] if isinstance(feature, list) and feature else _part(feature, "feature") or feature
        return [_plain(each, inner) for each in value]
    if type(value) is int and isinstance(names := _part(feature, "names"), list):
        return names[value] if 0 <= value < len(names) else None  # -1 is a hidden label
    if isinstance(value, bytes):
        return _as_text(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int) else str(value)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _as_meta(value: Any) -> Any:
    """Its fields differ from row to row, so it is written as JSON text."""
    return _parsed(value) if isinstance(value, str) and value.startswith("{") else value


def _as_text(data: bytes) -> str:
    """Some writers do not mark their texts as such. A sound or a picture is only mentioned."""
    try:
        if b"\0" not in data:
            return data.decode()
    except UnicodeDecodeError:
        pass
    return f"({len(data)} bytes)"


def _as_cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # pandas' way with whole numbers beside empty cells
        return str(int(value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_lines(rows: Iterable[Json]) -> Iterator[str]:
    return (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
