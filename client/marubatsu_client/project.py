"""One project: its records, its judges and its runs."""

import gzip
import json
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, overload
from urllib.parse import quote, urlencode

from marubatsu_client import waiting
from marubatsu_client.connection import Connection, Json, given
from marubatsu_client.errors import MarubatsuError, NotFound
from marubatsu_client.inputs import Data, as_upload, holds_table, is_frame, judgments_of, records_of
from marubatsu_client.results import Comparison, Leaderboard, Report, Rows, Run

_BY_SUFFIX = {f".{name}": name for name in ("csv", "tsv", "xlsx", "parquet", "conll", "iob")}
_BY_SUFFIX |= {".yml": "rasa"}


class Project:
    """Get one from `Client.project`. Each call returns when the server has done its work."""

    def __init__(self, connection: Connection, slug: str, kind: str | None = None) -> None:
        self._connection, self.slug = connection, slug
        self.kind: str | None = None
        """`nlu` or `ranking`; None until the project exists."""
        if not self._exists() and kind:
            self._create(kind)
        if kind not in (None, self.kind):
            raise MarubatsuError(f"The kind of “{slug}” is {self.kind}, not {kind}.")

    def __repr__(self) -> str:
        return f"<Project {self.slug}: {self.kind or 'not created yet'}>"

    # Records

    def add(
        self,
        data: Data,
        *,
        split: str | None = None,
        overlap: int | None = None,
        update: bool = False,
        format: str | None = None,
        columns: Mapping[str, str] | None = None,
        **options: str | int | list[str],
    ) -> Report:
        """Import native records, a DataFrame, a file or a folder: all of it, or nothing.

        `columns` gives a table's headings their roles, as in `{"質問": "text"}`. `options` answer what the
        server asks about an unclear file, such as `header_row=2`.
        """
        if is_table := holds_table(data) or bool(columns and is_frame(data)):
            options = {"header_row": 1, "quotes": "cells", **options}
        reading = _form(format=format, columns=columns and dict(columns), options=options or None)
        with as_upload(data, is_table) as file:
            if not update and not self._exists():
                found = self._connection.request(
                    "POST", "recognise/", only_reads=True, data=reading, files={"files": file}
                )
                self._create(found["kind"])
            fields = reading | _form(split=split, overlap=overlap, update=update)
            job = self._connection.request("POST", self._at("imports"), data=fields, files={"files": file})
        return Report.of(self._finish(job))

    def correct(self, data: Data, /, **fields: Any) -> Report:
        """Replace what these records give of the items with their ids. Votes stay, and `undo` takes it back.

        For one item: `correct("u1", intent="Weather")`.
        """
        if fields and not isinstance(data, str):
            raise TypeError("Fields go with one item's id. For a file's options, use add(…, update=True).")
        return self.add({"id": data, **fields} if fields else data, update=True)

    def records(self, *, merge: str | None = None, **filter: Any) -> Rows:
        """Native records in import order, all of one moment: `records(split="test", intent="Weather")`."""
        with self._exported("native", merge, filter) as (file, _path):
            return Rows(map(json.loads, file))

    def items(self, *, limit: int | None = None, **filter: Any) -> Rows:
        """The rows of the Items page, each with its `status` and `record`. Here a filter may have `sort`."""
        return Rows(self._connection.pages(self._at("items"), limit, **filter))

    def export(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        merge: str | None = None,
        **filter: Any,
    ) -> list[str]:
        """Write a file, or for `dataset` a folder, and tell what the format could not hold.

        The file's extension can choose the format, and `.gz` compresses it.
        """
        target = Path(path).expanduser()
        name = target.name.lower()
        format = format or _BY_SUFFIX.get(Path(name.removesuffix(".gz")).suffix, "native")
        is_folder = format in ("dataset", "seq", "dbdc") and not name.endswith((".zip", ".gz"))
        if is_folder and target.exists() and (target.is_file() or any(target.iterdir())):
            raise FileExistsError(f"{target} is not an empty folder.")
        with self._exported(format, merge, filter) as (file, address):
            if is_folder:
                zipfile.ZipFile(file).extractall(target)
            else:
                with gzip.open(target, "wb") if name.endswith(".gz") else target.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
        losses = self._connection.get(address)["losses"] or {}
        return [sentence.format(count=count) for sentence, count in losses.items()]

    def changes(self) -> Rows:
        """Corrections and bulk actions, newest first."""
        return Rows(self._connection.pages(self._at("changes")))

    def undo(self, change: int) -> Json:
        """Take back one of `changes`, by its id. Items that have been changed again since are left alone."""
        undoing = self._connection.post(self._at("changes", int(change), "undo"))
        return waiting.change_end(self._connection, self._at("changes", undoing["id"]))

    def stats(self) -> Json:
        """The number of `items` and `answers`, their `agreement`, and each of the `annotators`."""
        return waiting.fresh_figures(self._connection, self._at("statistics"))

    # Systems and judges

    def judge(
        self,
        name: str,
        grades: Data | None = None,
        *,
        run: Run | int | None = None,
        llm: str | None = None,
        replace: bool = False,
    ) -> Json:
        """Store a model's judgments under a name. They are never votes.

        They come from `grades`, such as `[{"id": "c1", "grades": {"r0": "O"}}]`; or from one of the
        project's runs; or from a language model that the operator has named.
        """
        fields = _form(name=name, run=_number(run), llm=llm, replace=replace)
        job = self._submit("judges", fields, "file", judgments_of(grades))
        return self._connection.get(self._at("judges", self._finish(job)["result"]["judge"]))

    def leaderboard(self, judge: str | None = None, *, by: str | None = None) -> Leaderboard:
        """The systems, best first, and a test of every two. A `judge` fills in ungraded replies."""
        return Leaderboard(waiting.fresh_figures(self._connection, self._at("systems"), judge=judge, by=by))

    # Models

    def train(
        self,
        model: str = "fast",
        *,
        preset: str | None = None,
        seed: int | None = None,
        vectors: str | None = None,
        corpus: Data | None = None,
        wait: bool = True,
        **params: Any,
    ) -> Run:
        """Train a model: `train("fast", epochs=6)`. With `wait=False`, get it later from `run`."""
        fields = _form(model=model, preset=preset, seed=seed, vectors=vectors, params=params)
        started = self._submit("runs", fields, "corpus", corpus)
        if wait:
            self._finish(started["job"])
        return self.run(started["id"])

    def run(self, run: Run | int, *, wait: bool = False) -> Run:
        """A run as it stands now, or with `wait` once it has ended."""
        found = self._connection.get(self._at("runs", int(run)))
        if not wait:
            return Run.of(found)
        waiting.job_end(self._connection, self._at("jobs", found["job"]["id"]), cancels=False)
        return self.run(run)

    def runs(self) -> list[Run]:
        """Newest first."""
        return list(map(Run.of, self._connection.pages(self._at("runs"))))

    def compare(self, first: Run | int, second: Run | int, *, split: str = "test") -> Comparison:
        """Two runs on the same items, with an interval and a paired test for each difference."""
        pair = {"first": int(first), "second": int(second)}
        return Comparison(self._connection.get(self._at("comparison"), **pair, split=split))

    def promote(self, run: Run | int, *, force: bool = False) -> None:
        """Make a run the live model. One that gets a pinned case wrong needs `force`."""
        self._connection.post(self._at("promotions"), run=int(run), force=force)

    @overload
    def predict(self, data: str | Mapping[str, Any], *, run: Run | int | None = None) -> Json: ...

    @overload
    def predict(self, data: Iterable[Any], *, run: Run | int | None = None) -> Rows: ...

    def predict(self, data: Any, *, run: Run | int | None = None) -> Json | Rows:
        """The live model's prediction for a text or a record, or one for each of many."""
        is_one = isinstance(data, str | Mapping)
        records, predictions, number = list(records_of([data] if is_one else data)), Rows(), _number(run)
        with self._connection.bar("Predicting", total=len(records)) as bar:
            for record in records:
                content = {"json": record, "params": given({"run": number})}
                predictions.append(
                    self._connection.request("POST", self._at("predict"), only_reads=True, **content)
                )
                number = predictions[-1]["run"]  # all by one model, whatever is promoted meanwhile
                bar.update()
        return predictions[0] if is_one else predictions

    @property
    def _path(self) -> str:
        return f"projects/{quote(self.slug, safe='')}/"

    def _exists(self) -> bool:
        if self.kind is None:
            with suppress(NotFound):
                self.kind = self._connection.get(self._path)["kind"]
        return self.kind is not None

    def _create(self, kind: str) -> None:
        self.kind = self._connection.post("projects/", slug=self.slug, kind=kind)["kind"]

    def _at(self, *parts: str | int) -> str:
        if not self._exists():
            raise NotFound(f"You belong to no project “{self.slug}”. The first add() creates a new one.", 404)
        return self._path + "".join(f"{part}/" for part in parts)

    def _submit(self, address: str, fields: dict[str, str], name: str, data: Data | None) -> Json:
        """A form that may have a file."""
        with nullcontext() if data is None else as_upload(data) as file:
            parts = {field: (None, value) for field, value in fields.items()} | given({name: file})
            return self._connection.request("POST", self._at(address), files=parts)

    def _finish(self, job: Json) -> Json:
        return waiting.job_end(self._connection, self._at("jobs", job["id"]))

    @contextmanager
    def _exported(self, format: str, merge: str | None, filter: Json) -> Iterator[tuple[IO[bytes], str]]:
        """The whole file, and the export's address."""
        query = urlencode(given(filter))
        export = self._connection.post(self._at("exports"), format=format, merge=merge, filter=query)
        if export["job"]:
            self._finish(export["job"])
        with TemporaryFile() as file:
            self._connection.download(self._at("exports", export["id"], "file"), file)
            yield file, self._at("exports", export["id"])


def _number(run: Run | int | None) -> int | None:
    return None if run is None else int(run)


def _form(**fields: Any) -> dict[str, str]:
    """In a multipart form, whatever is not text goes as JSON."""
    [plain] = records_of(given(fields))
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in plain.items()}
