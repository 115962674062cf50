"""A format turns files into native records, which are then checked as any other, or records into a file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, NamedTuple, Protocol

from annotation.core import Json
from annotation.core.problems import Problem, storable
from annotation.core.problems import gettext_noop as _
from annotation.files.questions import Asked, Question, Unanswered, as_offered
from annotation.files.sources import Source

# How well a format fits a file. A guess is taken only where nothing is recognised.
NO, LAST_RESORT, GUESS, LIKELY, SURE = 0, 1, 2, 10, 1000

Losses = Counter[str]
"""What did not come through, counted by the sentence that says so. Each has a `{count}`."""

_MOST_NAMED = 50
_MOST_OFFERED = 200


class Notes(dict[str, list[str]]):
    """What a report says beside its counts: sentences, each with what fills its `{names}` if it has any."""

    def add(self, sentence: str, *names: str) -> None:
        known = list(dict.fromkeys([*self.get(sentence, ()), *(storable(name[:200]) for name in names)]))
        self[sentence] = known if len(known) <= _MOST_NAMED else [*known[:_MOST_NAMED], "…"]


class KnownItems(Protocol):
    """The items of the project that a file updates, by their ids."""

    def __contains__(self, key: object) -> bool: ...

    def content(self, key: str) -> Any:
        """As it is shown. None for an id that the project lacks."""


@dataclass(frozen=True)
class ReadOptions:
    """What the researcher says about one import, and what its readers answer."""

    split: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """What a table's columns hold, by heading, where that is not left to be recognised."""
    most_rows: int | None = None
    """A preview reads no further, even in a format that must see all its rows to give a record."""
    losses: Losses = field(default_factory=Counter)
    notes: Notes = field(default_factory=Notes)
    told: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The researcher's choices, by the name of their question."""
    asked: dict[str, Asked] = field(default_factory=dict)
    update: bool = False
    """Whether a record with a known id corrects that item. It may then leave things out."""
    known: KnownItems | None = None

    def ask(self, question: Question, found: Iterable[str] = (), *, otherwise: str | Problem) -> str:
        """What the researcher chose. Else the default, or a refusal that says why there is none."""
        default = otherwise if isinstance(otherwise, Problem) else [otherwise]
        return self.ask_many(question, found, otherwise=default)[-1]

    def ask_many(
        self, question: Question, found: Iterable[str] = (), *, otherwise: Sequence[str] | Problem
    ) -> list[str]:
        """`found` are the choices that the file gives. A mapping also gives their captions."""
        captions = dict(found) if isinstance(found, Mapping) else {value: value for value in found}
        offered = [*question.choices, *captions]
        earlier = self.asked[question.name].found if question.name in self.asked else {}
        shown = islice((earlier | captions).items(), _MOST_OFFERED)
        asked = self.asked[question.name] = Asked(
            {storable(value): storable(caption) for value, caption in shown},
            [] if isinstance(otherwise, Problem) else list(map(storable, otherwise)),
        )
        if not (told := self.told.get(question.name)):
            if isinstance(otherwise, Problem):
                raise Unanswered(otherwise, question, asked)
            return list(otherwise)
        if question.is_typed:
            return [",".join(told)]
        # One of several will do, as the others may be in another file. A preview has not seen them all.
        meant = [as_offered(value, offered) for value in told]
        if not any(meant) and not (self.most_rows and captions):
            raise Unanswered(Problem("“{value}” is not among the choices.", value=told[0]), question, asked)
        return [choice or value for choice, value in zip(meant, told, strict=True)]


class Raw(NamedTuple):
    """A native record, and where a message about it should point."""

    record: Json
    file: str
    line: int = 0
    field: str = ""


class Format(Protocol):
    """One that asks anything also has `QUESTIONS`."""

    def fit(self, file: Source, options: ReadOptions) -> int: ...

    def read(self, files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]: ...


class Writer(NamedTuple):
    title: str
    suffix: str
    write: Callable[[Iterable[Json], Losses], Iterator[bytes]]
    whole_groups: bool = False
    """Whether a group whose items were named into several splits is written as of one."""
    is_stamped: bool = False
    """Whether it takes each item's digest under `stamps.STAMP`, so that the file can come back edited."""
    is_traced: bool = False
    """Whether it takes what each record was made from, under `cards.TRACE`."""


def id_prefixes(files: Sequence[Source], split: str | None) -> list[str]:
    """What goes before the number in the ids of each file, in a format that only numbers its rows."""
    if split and len(files) == 1:
        return [split]
    paths = [PurePosixPath(storable(file.name).removesuffix(".gz")) for file in files]
    names = Counter(path.name for path in paths)
    return [(path.name if names[path.name] == 1 else "/".join(path.parts[-2:]))[-150:] for path in paths]


def count_envelope(record: Json, losses: Losses, kept: Sequence[str] = ()) -> None:
    """Count what a writer that has no room for them drops of the fields that all kinds share."""
    for name, sentence in _ENVELOPE.items():
        if name not in kept and record.get(name):
            losses[sentence] += 1


_ENVELOPE = {
    "id": _("Items written without their id: {count}."),
    "split": _("Items written without their split: {count}."),
    "group": _("Items written without their group: {count}."),
    "meta": _("Items written without their metadata: {count}."),
    "overlap": _("Items written without their own number of people: {count}."),
    "finished_under": _("Items written without the settings under which they were completed: {count}."),
}
