"""Logs of the Dialogue Breakdown Detection Challenge: a dialogue a file, with votes on each system turn."""

import json
from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field

from annotation.domain.files import Source
from annotation.domain.formats import Raw
from annotation.domain.problems import Problem, located
from annotation.domain.shapes import Name, Shape, Whole, one_of, validate
from ranking.domain.records import SYSTEM, USER, Grade


class _Annotation(Shape):
    annotator: Name = Field(alias="annotator-id")
    breakdown: Grade
    comment: str | None = None


class _Turn(Shape):
    number: Whole = Field(alias="turn-index")
    speaker: Annotated[str, one_of({"s": SYSTEM, "u": USER})]
    utterance: str
    annotations: list[_Annotation] | None = None


class _Dialogue(Shape):
    id: Name = Field(alias="dialogue-id")
    turns: list[_Turn]


def claims(file: Source) -> bool:
    if not file.name.lower().removesuffix(".gz").endswith(".json"):
        return False
    text = file.text()
    return all(f'"{key}"' in text for key in ("dialogue-id", "turn-index")) and '"candidates"' not in text


def read(files: Sequence[Source], split: str | None) -> Iterator[Raw]:
    for file in files:
        with located(file=file.name):
            dialogue = validate(_Dialogue, _load(file.text()))
        context: list[dict[str, str]] = []
        for index, turn in enumerate(dialogue.turns):
            if turn.speaker == SYSTEM:
                votes = [
                    # A comment goes along as an unknown field, so that the report says it was not stored.
                    {"annotator": each.annotator, "label": each.breakdown}
                    | ({"comment": ""} if each.comment else {})
                    for each in turn.annotations or ()
                ]
                record = {
                    "id": f"{dialogue.id}-{turn.number}",
                    "group": dialogue.id,
                    "context": list(context),
                    "candidates": [{"text": turn.utterance, "used": True, "votes": votes}],
                }
                yield Raw(record, file.name, field=f"turns[{index}]")
            context.append({"speaker": turn.speaker, "text": turn.utterance})


def _load(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Problem("This is not valid JSON ({reason}).", reason=error) from None
