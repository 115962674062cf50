"""Native ranking records, read and written."""

from typing import Annotated

from pydantic import Field

from annotation.domain import Json
from annotation.domain.judgments import Judgments, Verdict
from annotation.domain.problems import Problem, located
from annotation.domain.shapes import Name, Shape, Text, one_of, validate
from ranking.domain.rules import CIRCLE, CROSS, TRIANGLE, Rules
from ranking.domain.scores import final_of, votes_on

MAX_CANDIDATES = 1000
MAX_TURNS = 1000
USER, SYSTEM = "user", "system"

_SPELLINGS = {CIRCLE: "oｏ○〇◯⭕", TRIANGLE: "tｔ△▲", CROSS: "xｘ×✕☓✗✖❌"}
GRADE_SPELLINGS = {sign: grade for grade, signs in _SPELLINGS.items() for sign in signs}
Grade = Annotated[str, one_of(GRADE_SPELLINGS)]


class _Turn(Shape):
    speaker: Annotated[str, one_of({USER: USER, SYSTEM: SYSTEM})]
    text: Text


class _Vote(Shape):
    annotator: Name
    label: Grade


class _Candidate(Shape):
    id: Name | None = None
    text: Text
    used: bool | None = None
    system_score: Annotated[float, Field(ge=-1e15, le=1e15)] | None = None
    votes: list[_Vote] | None = None
    score: Annotated[float, Field(ge=-1e6, le=1e6)] | None = None
    correct: bool | None = None
    final: bool | None = None


class _Context(Shape):
    context: Annotated[list[_Turn], Field(max_length=MAX_TURNS)]
    candidates: Annotated[list[_Candidate], Field(min_length=1, max_length=MAX_CANDIDATES)]
    final: bool | None = None


def parse(raw: Json) -> tuple[Judgments, list[str]]:
    record = validate(_Context, raw)
    if record.context and record.context[-1].speaker != USER:
        problem = Problem(
            "The context must end with the user's turn, since the candidates are the system's replies to it."
        )
        raise problem.at(field="context")
    candidates: dict[str, Json] = {}
    grades: dict[str, list[str | None]] = {}
    finals = []
    for index, candidate in enumerate(record.candidates):
        with located(field=f"candidates[{index}]"):
            key = candidate.id or f"r{index}"
            if key in candidates:
                raise Problem("Two candidates have the id “{id}”.", id=key)
            details = {
                "id": key,
                "text": candidate.text,
                "used": candidate.used,
                "system_score": candidate.system_score,
            }
            candidates[key] = {name: value for name, value in details.items() if value is not None}
            for vote in candidate.votes or ():
                row = grades.setdefault(vote.annotator, [None] * len(record.candidates))
                if row[index]:
                    raise Problem("“{annotator}” votes twice on this candidate.", annotator=vote.annotator)
                row[index] = vote.label
            # Beside votes, a score is only what an export worked out from them.
            finals.append(
                _final(candidate) if candidate.final or record.final or not candidate.votes else None
            )
    context = [{"speaker": turn.speaker, "text": turn.text} for turn in record.context]
    judgments = Judgments(
        {"context": context, "candidates": list(candidates.values())},
        {name: {"grades": row} for name, row in grades.items()},
        {"candidates": finals} if any(finals) else None,
    )
    return judgments, list(record.unknown_fields())


def _final(candidate: _Candidate) -> Json | None:
    if candidate.correct is None:
        if candidate.score is not None:
            raise Problem(
                "A final “score” needs “correct” beside it. A model's own score goes in “system_score”."
            )
        return None
    unanimous = Rules.weight_o if candidate.correct else Rules.weight_x
    return {"score": unanimous if candidate.score is None else candidate.score, "correct": candidate.correct}


def add_final(stored: Json, new: Json) -> Json:
    pairs = list(zip(stored["candidates"], new["candidates"], strict=True))
    for index, (old, label) in enumerate(pairs):
        if old and label and old != label:
            raise Problem("It already has another final label.").at(field=f"candidates[{index}]")
    return {"candidates": [old or label for old, label in pairs]}


def record(judgments: Judgments, verdict: Verdict) -> Json:
    candidates = []
    for index, (stored, label) in enumerate(
        zip(judgments.content["candidates"], verdict.label["candidates"], strict=True)
    ):
        candidate = dict(stored)
        if votes := votes_on(judgments, index):
            candidate["votes"] = [{"annotator": name, "label": grade} for name, grade in votes.items()]
        if label:
            candidate |= {"score": label["score"], "correct": label["correct"]}
        if votes and final_of(judgments, index):
            candidate["final"] = True
        candidates.append(candidate)
    return {"context": judgments.content["context"], "candidates": candidates}
