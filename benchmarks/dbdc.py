"""DBDC2's votes, as the product reads them."""

from pathlib import Path
from typing import NamedTuple

from annotation.files.formats import ReadOptions
from annotation.files.sources import Source
from annotation.kinds.judgments import Judgments
from ranking.domain import records
from ranking.formats import dbdc

ARCHIVES = ("DBDC2_dev", "DBDC2_ref")
PANEL = 15
"""How many of a turn's 30 people are set aside to give the answer that the others are held against."""


class Turn(NamedTuple):
    key: str
    dialogue: str
    judgments: Judgments

    def of(self, people: list[str]) -> Judgments:
        """A training item that only these people have answered."""
        answers = {name: self.judgments.answers[name] for name in people}
        return Judgments(self.judgments.content, answers, for_training=True)


def read_turns(data: Path, archive: str) -> list[Turn]:
    files = [
        file for file in Source.at(data / "dbdc2" / f"{archive}.zip").files() if dbdc.fit(file, ReadOptions())
    ]
    found = (record for record, *_ in dbdc.read(files, ReadOptions()))
    return [
        Turn(record["id"], record["group"], records.parse(record)[0]) for record in found if record["context"]
    ]
