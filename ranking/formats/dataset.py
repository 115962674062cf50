"""Contexts and candidates as a data set to share."""

from collections.abc import Iterable, Iterator

from annotation.core import Json
from ranking.domain.records import Context
from ranking.domain.rules import SYMBOLS

RECORD = Context
TASKS = ("text-ranking",)
SUMMARY = (
    "Dialogue contexts with candidate replies, graded ○ (appropriate), △ (doubtful) or × (inappropriate)."
)
FIELDS = {
    "context": "The turns so far, each with its `speaker` and `text`",
    "candidates": "The replies, each with its `text`, the `system` that wrote it, annotators' `votes` "
    "(`O` is ○, `T` is △, `X` is ×), and its label: `score` and `correct`",
}

_VERDICTS = {True: "correct", False: "not correct", None: "no label"}


def has_label(record: Json) -> bool:
    return any("correct" in candidate for candidate in record["candidates"])


def labels_in(record: Json) -> Iterator[tuple[str, str]]:
    for candidate in record["candidates"]:
        yield "Candidates", _VERDICTS[candidate.get("correct")]
        if "system" in candidate:
            yield "Candidates by system", candidate["system"]
        for vote in candidate.get("votes", ()):
            yield "Votes", SYMBOLS[vote["label"]]


def answers_in(record: Json) -> Iterable[Json]:
    return (vote for candidate in record["candidates"] for vote in candidate.get("votes", ()))
