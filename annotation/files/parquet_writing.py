"""Native records as the rows of a Parquet file, with lists and objects as Parquet's own."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import IO, Annotated, Any, get_args, get_origin

from pydantic import BaseModel

from annotation.core import Json
from annotation.files.jsonl import to_json
from annotation.files.spools import Outlet

_ROWS_AT_ONCE = 100
_GROUP_BYTES = 2**23


class RecordFile:
    """Its columns are the fields that the `shapes` read, so it holds whatever an import can take."""

    def __init__(self, sink: IO[bytes] | Outlet, shapes: Sequence[type[BaseModel]]) -> None:
        import pyarrow  # slow to load, and most commands never need it
        from pyarrow.parquet import ParquetWriter

        self._schema = pyarrow.schema([field for shape in shapes for field in _arrow_type(shape)])
        self._writer = ParquetWriter(sink, self._schema, compression="zstd")
        self._nested = [name for shape in shapes for name, part in _parts(shape).items() if _has_meta(part)]
        self._rows: list[Json] = []
        self._batches: list[Any] = []
        self._held = 0

    def add(self, record: Json) -> None:
        lists = {name: list(map(_with_meta_as_text, record[name])) for name in self._nested}
        self._rows.append(_with_meta_as_text(record) | lists)
        if len(self._rows) >= _ROWS_AT_ONCE:
            self._convert()
            if self._held >= _GROUP_BYTES:
                self._write_group()

    def close(self) -> None:
        if self._writer.is_open:
            self._convert()
            self._write_group()
            self._writer.close()

    def _convert(self) -> None:
        import pyarrow

        rows, self._rows = self._rows, []
        self._batches.append(batch := pyarrow.RecordBatch.from_pylist(rows, self._schema))
        self._held += batch.get_total_buffer_size()

    def _write_group(self) -> None:
        import pyarrow

        if (table := pyarrow.Table.from_batches(self._batches, self._schema)).num_rows:
            self._writer.write_table(table)
        self._batches, self._held = [], 0


def write_parquet(records: Iterable[Json], shapes: Sequence[type[BaseModel]]) -> Iterator[bytes]:
    outlet = Outlet()
    with closing(RecordFile(outlet, shapes)) as file:
        for record in records:
            file.add(record)
            if outlet.held:
                yield outlet.take()
    yield outlet.take()


def _with_meta_as_text(part: Json) -> Json:
    return part | {"meta": to_json(part["meta"])} if "meta" in part else part


def _bare(annotation: Any) -> Any:
    """Without its checks, and without `| None`."""
    is_wrapped = get_origin(annotation) is Annotated or type(None) in get_args(annotation)
    return _bare(get_args(annotation)[0]) if is_wrapped else annotation


def _parts(shape: type[BaseModel]) -> dict[str, Any]:
    """The required fields first, as those are what a reader looks for."""
    fields = sorted(shape.model_fields.items(), key=lambda pair: (pair[0] != "id", not pair[1].is_required()))
    return {name: _bare(field.annotation) for name, field in fields}


def _has_meta(part: Any) -> bool:
    return get_origin(part) is list and "meta" in get_args(part)[0].model_fields


def _arrow_type(part: Any) -> Any:
    import pyarrow

    if get_origin(part) is list:
        return pyarrow.list_(_arrow_type(get_args(part)[0]))
    if get_origin(part) is dict:
        return pyarrow.string()
    if issubclass(part, BaseModel):
        return pyarrow.struct({name: _arrow_type(inner) for name, inner in _parts(part).items()})
    return {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}[
        part
    ]
