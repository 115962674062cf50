"""Which format reads which file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.files import layouts
from annotation.files.formats import GUESS, LAST_RESORT, LIKELY, NO, Format, Raw, ReadOptions
from annotation.files.questions import Question
from annotation.files.sources import Source, check_size, first_keys
from annotation.files.workbooks import each_sheet
from annotation.kinds.protocol import TaskKind
from annotation.projects.kinds import all_kinds

_RECORDS = (".jsonl", ".ndjson")
_DATA = (*_RECORDS, *layouts.SUFFIXES, ".json", ".conll", ".iob", ".yml", ".yaml", ".in", ".out", ".parquet")
_CONTAINERS = ("parquet", "dataset")  # what they hold is recognised as in any other file


class _Native:
    def fit(self, file: Source, options: ReadOptions) -> int:
        if file.suffix in _RECORDS or first_keys(file) & {"text", "candidates"}:
            return LIKELY
        is_json = file.head.lstrip().startswith(("{", "[")) and not file.head.startswith("[LINE]")
        return LAST_RESORT if not file.container and (is_json or not file.head.strip()) else NO

    def read(self, files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
        for file in files:
            line = 0
            for line, record in file.records():
                yield Raw(record, file.name, line)
            if not line:
                raise Problem("The file holds no records.").at(file=file.name)


@dataclass
class _Given:
    records: Iterable[Json]

    def fit(self, file: Source, options: ReadOptions) -> int:
        return NO

    def read(self, files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
        return (Raw(record, files[0].name, number) for number, record in enumerate(self.records, start=1))


NATIVE = _Native()


class Reading(NamedTuple):
    format: Format
    files: list[Source]
    name: str = "native"


class Plan(NamedTuple):
    readings: list[Reading]
    options: ReadOptions
    names: list[str]
    """What was handed in."""
    passed_over: Sequence[Source] = ()
    """What else a folder or archive holds, such as its licence."""


def format_names(kinds: Iterable[TaskKind]) -> list[str]:
    return [*dict.fromkeys(name for name, _ in _readers(kinds)), *_CONTAINERS]


def questions_of(kinds: Iterable[TaskKind]) -> dict[str, Question]:
    own = (each for _, reader in _readers(kinds) for each in getattr(reader, "QUESTIONS", ()))
    return {each.name: each for each in (*layouts.QUESTIONS, *own)}


def plan_for_records(records: Iterable[Json], options: ReadOptions, name: str = "records") -> Plan:
    return Plan([Reading(_Given(records), [Source.at(name)])], options, [name])


def plan_reading(
    sources: Sequence[Source],
    format_name: str | None = None,
    kind: TaskKind | None = None,
    options: ReadOptions | None = None,
) -> Plan:
    """Another kind's formats are tried after the project's own, so that a message can name the mix-up."""
    options = options or ReadOptions()
    format_name = None if format_name in _CONTAINERS else format_name
    choices = [_readers(all_kinds().values(), format_name)]
    if kind:
        choices.insert(0, _readers([kind], format_name))
    found: list[Reading] = []
    passed_over: list[Source] = []
    for source in sources:
        files = unpack(source)
        claims = next(filter(None, (_claim(files, each, options, format_name) for each in choices)), None)
        if not claims:
            problem = Problem("It holds no file in a known format.")
            if len(files) == 1 and not files[0].container:
                problem = Problem(
                    "Its format is not recognised. Choose one in the preview, or with --format."
                )
            raise problem.at(file=source.name)
        found += claims.values()
        passed_over += [file for file in files if file not in claims]
    runs = (list(run) for _, run in groupby(found, lambda reading: id(reading.format)))
    readings = [run[0]._replace(files=[each.files[0] for each in run]) for run in runs]
    return Plan(readings, options, [source.name for source in sources], passed_over)


def unpack(source: Source) -> list[Source]:
    """Its files, or sheets, once it is known that they are within the limit."""
    files, size = source.files(), 0
    for file in files:
        with located(file=source.name):
            check_size(size := size + file.measure())
    return [each for file in files for each in (each_sheet(file) if file.is_workbook else [file])]


def _readers(kinds: Iterable[TaskKind], only: str | None = None) -> list[tuple[str, Format]]:
    readers = [("native", NATIVE), *(pair for kind in kinds for pair in kind.formats.READERS.items())]
    # A dialogue log is a table too.
    wants_table = f".{only}" in layouts.SUFFIXES
    return [
        (name, reader)
        for name, reader in readers
        if only in (None, name) or (wants_table and isinstance(reader, layouts.Layout))
    ]


def _claim(
    files: list[Source], readers: list[tuple[str, Format]], options: ReadOptions, chosen: str | None
) -> dict[Source, Reading]:
    """Each file's best reader. Guesses count only where no file is recognised."""
    best, distinct = {}, {id(reader): reader for _, reader in readers}  # one may have several names
    for file in files if readers else ():
        by_reader = {key: _fit(reader, file, options) for key, reader in distinct.items()}
        fits = [by_reader[id(reader)] for _, reader in readers]
        tied = [pair for pair, fit in zip(readers, fits, strict=True) if fit == max(fits)]
        name, reader = tied[0]
        if max(fits) == GUESS and isinstance(reader, layouts.Layout):
            tables = [(name, each) for name, each in tied if isinstance(each, layouts.Layout)]
            name, reader = max(tables, key=lambda pair: pair[1].nearness(file, options))
        if f".{name}" in layouts.SUFFIXES and file.is_parquet:
            name = "parquet"
        elif f".{name}" in layouts.SUFFIXES:
            name = "xlsx" if file.is_workbook else "tsv" if "\t" in file.head else "csv"
        best[file] = max(fits), Reading(reader, [file], name)
    least = min(LIKELY, max((fit for fit, _ in best.values()), default=NO))
    is_told = chosen and len(files) == 1
    return {file: reading for file, (fit, reading) in best.items() if is_told or fit >= max(least, 1)}


def _fit(reader: Format, file: Source, options: ReadOptions) -> int:
    try:
        return reader.fit(file, options)
    except Problem:
        if file.container and file.suffix not in _DATA:
            return NO  # such as a picture
        raise
