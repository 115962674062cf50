"""What importing, exporting and mining ask of a kind."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from annotation.core import Json
from annotation.files.formats import Format, Losses, Writer
from annotation.files.layouts import Layout
from annotation.kinds.chats import Chats
from annotation.kinds.judgments import Judgments
from annotation.kinds.records import Answer, Content, Final, Prediction


class Shown(NamedTuple):
    """A line of a record in the preview."""

    lead: str
    pieces: Sequence[tuple[str, str]]
    """Runs of text, each with the label of its span if it is one."""
    badges: Sequence[str] = ()


class Offer(NamedTuple):
    """An utterance of the pool from which candidates are mined."""

    prompt: str
    """What it once answered, if that is known."""
    text: str
    group: str = ""
    for_training: bool = True


class Miner(Protocol):
    """Adds candidates to the records of chat logs, each of which comes with its `split` and `group`."""

    @property
    def Settings(self) -> type:
        """Options, among them `contexts`, `use_ranker` and `seed`."""

    @property
    def FORMATS(self) -> Sequence[str]:
        """Those that read logs."""

    def offer(self, content: Content) -> Offer: ...

    def shortlists(self, records: Sequence[Json], pool: Sequence[Offer], settings: Any) -> Iterator[Json]:
        """Each record with more candidates than it needs."""

    def choose(
        self, shortlist: Json, prediction: Prediction | None, settings: Any, losses: Losses
    ) -> Json: ...


class DataSet(Protocol):
    """What a Parquet file and a data set's card need to know of exported records."""

    @property
    def RECORD(self) -> type:
        """The shape that checks the kind's fields, from which the columns are made."""

    @property
    def TASKS(self) -> Sequence[str]:
        """As Hugging Face's hub names them."""

    @property
    def SUMMARY(self) -> str: ...

    @property
    def FIELDS(self) -> Mapping[str, str]:
        """The meaning of the main ones."""

    def has_label(self, record: Json, /) -> bool: ...

    def labels_in(self, record: Json, /) -> Iterable[tuple[str, str]]:
        """What the card counts: the title of a table, and a row of it."""

    def answers_in(self, record: Json, /) -> Iterable[Json]:
        """The parts that have an `annotator`."""


class Formats(Protocol):
    """A kind's `formats` package."""

    READERS: Mapping[str, Format]
    """What it reads beside native records."""
    WRITERS: Mapping[str, Writer]
    LAYOUTS: Sequence[Layout]
    DATASET: DataSet
    MINER: Miner | None
    CHATS: Chats | None

    def show(self, judgments: Judgments) -> Iterable[Shown]: ...

    def labels_in(self, label: Answer | Final) -> Iterable[tuple[str, str]]:
        """The caption of the sort, and the name, of each label in an answer or a final label."""
