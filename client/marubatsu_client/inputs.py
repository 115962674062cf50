"""Records, DataFrames and paths, as files to upload."""

import csv
import io
import json
import math
import os
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, TypeAlias, Union

from marubatsu_client.connection import Json, given

if TYPE_CHECKING:
    from pandas import DataFrame

Records: TypeAlias = Union[Mapping[str, Any], Iterable[Mapping[str, Any]], "DataFrame"]
Data: TypeAlias = Union[Records, str, os.PathLike[str]]  # noqa: UP007

# A frame with no other columns holds native records, whose texts come through with nothing to recognise.
_NATIVE = {"id", "group", "split", "text", "intent", "overlap", "copy_of"}
_GUARDED = re.compile(r"^(?='+(?:[\t\r\n]|\s*[=+\-@＝＋－＠]))")  # the server takes one apostrophe off these


def is_frame(data: object) -> bool:
    """Whoever has a DataFrame has imported pandas."""
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def records_of(data: Any) -> Iterator[Json]:
    if is_frame(data):
        rows = (given(_plain(row)) for row in _with_index(data).to_dict("records"))
        return map(_with_meta_parsed, rows)
    return map(_as_record, [data] if isinstance(data, Mapping) else data)


def _as_record(given_row: object) -> Json:
    if isinstance(given_row, str):
        return {"text": given_row}
    if not isinstance(given_row, Mapping):
        raise TypeError(f"A record must be a dict or a text, not {type(given_row).__name__}.")
    return _plain(given_row)


@contextmanager
def as_upload(data: Any, is_table: bool = False) -> Iterator[tuple[str, IO[bytes]]]:
    """A file's name and content. `is_table` sends a DataFrame as one, whatever its columns."""
    path = Path(data).expanduser() if isinstance(data, str | os.PathLike) else None
    if path and not path.is_dir():
        with path.open("rb") as file:
            yield path.name, file
        return
    with TemporaryFile() as spool:
        if path:
            name = f"{path.resolve().name}.zip"
            with zipfile.ZipFile(spool, "w", zipfile.ZIP_DEFLATED) as archive:
                for inner in sorted(each.relative_to(path) for each in path.rglob("*")):
                    if not any(part.startswith(".") for part in inner.parts):  # such as .git
                        archive.write(path / inner, inner)
        elif is_table or holds_table(data):
            name = "table.csv"
            spool.write(_as_csv(data).encode("utf-8-sig", "surrogatepass"))
        else:
            name = "records.jsonl"
            spool.writelines(f"{json.dumps(record)}\n".encode() for record in records_of(data))
        spool.seek(0)
        yield name, spool


def holds_table(data: Any) -> bool:
    """A DataFrame of plain cells is read as the same CSV file would be."""
    if not is_frame(data) or {*_with_index(data).columns} <= _NATIVE:
        return False
    cells = (cell for row in data.itertuples(index=False) for cell in row)
    return not any(isinstance(cell, Iterable) and not isinstance(cell, str) for cell in cells)


def judgments_of(data: Any) -> Any:
    """A DataFrame may have a row for each candidate, with `id`, `candidate_id`, and `grade` or `score`."""
    if not is_frame(data) or "candidate_id" not in _with_index(data):
        return data
    column = "grade" if "grade" in data else "score"
    if column not in data or "id" not in _with_index(data):
        raise ValueError("Beside “candidate_id”, the DataFrame needs “id”, and “grade” or “score”.")
    rows = records_of(data.convert_dtypes())
    return (
        {"id": row.get("id"), f"{column}s": {str(row.get("candidate_id")): row.get(column)}} for row in rows
    )


def _with_index(frame: Any) -> Any:
    """An index with a name, as after `set_index("id")`, is a column."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def _as_csv(frame: Any) -> str:
    def cell(value: Any) -> str:
        if isinstance(value := _plain(value), str):
            return _GUARDED.sub("'", value)
        is_whole = isinstance(value, float) and value.is_integer()  # as whole numbers beside NaN become
        return "" if value is None else json.dumps(int(value) if is_whole else value, ensure_ascii=False)

    frame, text = _with_index(frame), io.StringIO()
    rows = [frame.columns, *(map(cell, row) for row in frame.itertuples(index=False))]
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def _with_meta_parsed(record: Json) -> Json:
    """An exported Parquet file has metadata as JSON text."""
    candidates = record.get("candidates")
    for part in [record, *(candidates if isinstance(candidates, list) else ())]:
        if isinstance(part, dict) and isinstance(meta := part.get("meta"), str) and meta.startswith("{"):
            part["meta"] = json.loads(meta)
    return record


def _plain(value: Any) -> Any:
    """As JSON can hold it. What pandas and NumPy mark as missing is None."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, Mapping):
        return {str(name): _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return _plain(value.tolist()) if hasattr(value, "tolist") else str(value)
