"""A folder that Hugging Face's `datasets.load_dataset` opens: a Parquet file for each split, and a card."""

import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from pydantic import BaseModel

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.datasets.cards import TRACE, Card, file_of
from annotation.datasets.records import Envelope
from annotation.files.formats import Losses
from annotation.files.parquet_writing import RecordFile
from annotation.files.spools import zipped_bytes


class _Provenance(BaseModel):
    label_source: str | None


def write_dataset(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    """As a zip archive. It is made to be passed on, so annotators have numbers for names."""
    card: Card | None = None
    spools: dict[str, IO[bytes]] = {}
    files: dict[str, RecordFile] = {}
    numbers: dict[str, str] = {}
    with ExitStack() as stack:
        for record in records:
            trace, split = record.pop(TRACE), record["split"]
            card = card or Card(trace.scope)
            if split not in files:
                spools[split] = stack.enter_context(TemporaryFile(dir=settings.HOME))
                shapes = [Envelope, card.about.RECORD, _Provenance]
                files[split] = stack.enter_context(closing(RecordFile(spools[split], shapes)))
            record["label_source"] = card.add(record, trace.merged)
            for answer in card.about.answers_in(record):
                name = answer["annotator"]
                answer["annotator"] = numbers.get(name) or numbers.setdefault(
                    name, f"annotator-{len(numbers) + 1}"
                )
            files[split].add(record)
        if card is None:
            raise Problem("There are no items to make a data set of.")
        losses[_("Annotators written with a number in place of their name: {count}.")] += len(numbers)
        contents: dict[str, Iterable[bytes]] = {"README.md": [card.text().encode()]}
        for split, spool in spools.items():
            files[split].close()
            spool.seek(0)
            contents[file_of(split)] = iter(partial(spool.read, 2**16), b"")
        yield from zipped_bytes(contents.items(), zipfile.ZIP_STORED)
