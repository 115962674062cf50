"""Which format reads which file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from annotation.domain import Json
from annotation.domain.files import Source
from annotation.domain.formats import Format, Raw
from annotation.domain.problems import Problem
from annotation.projects.kinds import all_kinds


class _Native:
    def claims(self, file: Source) -> bool:
        return not file.container or file.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))

    def read(self, files: Sequence[Source], split: str | None) -> Iterator[Raw]:
        for file in files:
            line = 0
            for line, record in file.objects():
                yield Raw(record, file.name, line)
            if not line:
                raise Problem("The file holds no records.").at(file=file.name)


NATIVE = _Native()


class Reading(NamedTuple):
    format: Format
    files: list[Source]


class Plan(NamedTuple):
    readings: list[Reading]
    passed_over: list[Source]
    """What else a folder or archive holds, such as its licence."""


def all_formats() -> dict[str, Format]:
    """Native comes last, as it takes any named file that no other format knows."""
    return {name: each for kind in all_kinds().values() for name, each in kind.formats.READERS.items()} | {
        "native": NATIVE
    }


@dataclass
class _Given:
    records: Iterable[Json]

    def claims(self, file: Source) -> bool:
        return False

    def read(self, files: Sequence[Source], split: str | None) -> Iterator[Raw]:
        return (Raw(record, files[0].name, number) for number, record in enumerate(self.records, start=1))


def plan_for_records(records: Iterable[Json]) -> Plan:
    return Plan([Reading(_Given(records), [Source.at("records")])], [])


def plan_reading(sources: Sequence[Source], format_name: str | None = None) -> Plan:
    formats = [all_formats()[format_name]] if format_name else list(all_formats().values())

    def reader_of(file: Source) -> Format | None:
        file.measure()
        if format_name and not file.container:
            return formats[0]
        return next((each for each in formats if each.claims(file)), None)

    pairs = []
    for source in sources:
        found = [(reader_of(file), file) for file in source.files()]
        if not any(reader for reader, _ in found):
            raise Problem("It holds no file in a known format.").at(file=source.name)
        pairs += found
    claimed = groupby((pair for pair in pairs if pair[0]), key=lambda pair: pair[0])
    readings = [Reading(reader, [file for _, file in run]) for reader, run in claimed if reader]
    return Plan(readings, [file for reader, file in pairs if not reader])
