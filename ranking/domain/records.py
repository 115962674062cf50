"""Native ranking records, read and written."""

from itertools import count
from typing import Annotated

from pydantic import Field

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.shapes import Name, Shape, Text, check_storable, one_of, validate
from annotation.kinds.judgments import Judgments, Verdict
from ranking.domain.finals import label_of, of_grade
from ranking.domain.rules import CIRCLE, CROSS, TRIANGLE, Rules
from ranking.domain.scores import ballots, finals_of, reasons_of
from ranking.domain.types import (
    Answer,
    Candidate,
    CandidateFinal,
    CandidateLabel,
    Content,
    Final,
    Graded,
    Label,
    Turn,
)

MAX_CANDIDATES = 1000
MAX_TURNS = 1000
MAX_REASON = 60
USER, SYSTEM = "user", "system"

_SPELLINGS = {CIRCLE: "oｏ○〇◯⭕", TRIANGLE: "tｔ△▲", CROSS: "xｘ×✕☓✗✖❌"}
GRADE_SPELLINGS = {sign: grade for grade, signs in _SPELLINGS.items() for sign in signs}
Grade = Annotated[str, one_of(GRADE_SPELLINGS)]
_USUAL_GRADES = {(weight, grade == CIRCLE): grade for grade, weight in Rules().weights.items()}
"""By score and verdict. A decision that has a default weight need not name its grade."""


class _Turn(Shape):
    speaker: Annotated[str, one_of({USER: USER, SYSTEM: SYSTEM})]
    text: Text


class _Vote(Shape):
    annotator: Name
    label: Grade
    reason: Name | None = None


class _Candidate(Shape):
    id: Name | None = None
    text: Text
    used: bool | None = None
    system_score: Annotated[float, Field(ge=-1e15, le=1e15)] | None = None
    system: Name | None = None
    meta: Json | None = None
    votes: list[_Vote] | None = None
    score: Annotated[float, Field(ge=-1e6, le=1e6)] | None = None
    correct: bool | None = None
    final: bool | None = None
    final_grade: Grade | None = None


class Context(Shape):
    context: Annotated[list[_Turn], Field(max_length=MAX_TURNS)]
    candidates: Annotated[list[_Candidate], Field(min_length=1, max_length=MAX_CANDIDATES)]
    final: bool | None = None


def parse(raw: Json) -> tuple[Graded, list[str]]:
    record = validate(Context, raw)
    if record.context and record.context[-1].speaker != USER:
        problem = Problem(
            "The context must end with the user's turn, since the candidates are the system's replies to it."
        )
        raise problem.at(field="context")
    candidates: dict[str, Candidate] = {}
    answers: dict[str, Answer] = {}
    finals: dict[str, CandidateFinal] = {}
    taken = {each.id for each in record.candidates}
    for index, candidate in enumerate(record.candidates):
        with located(field=f"candidates[{index}]"):
            key = candidate.id or next(free for at in count(index) if (free := f"r{at}") not in taken)
            taken.add(key)
            if key in candidates:
                raise Problem("Two candidates have the id “{id}”.", id=key)
            candidates[key] = _stored(key, candidate)
            for vote in candidate.votes or ():
                answer = answers.setdefault(vote.annotator, {"grades": {}})
                if key in answer["grades"]:
                    raise Problem("“{annotator}” votes twice on this candidate.", annotator=vote.annotator)
                answer["grades"][key] = vote.label
                if vote.reason:
                    answer.setdefault("reasons", {})[key] = _checked_reason(vote.reason, vote.label)
            if final := _final(candidate, is_marked=bool(candidate.final or record.final)):
                finals[key] = final
    context: list[Turn] = [{"speaker": turn.speaker, "text": turn.text} for turn in record.context]
    content: Content = {"context": context, "candidates": list(candidates.values())}
    judgments: Graded = Judgments(content, answers, {"candidates": finals} if finals else None)
    return judgments, list(record.unknown_fields())


def _checked_reason(reason: str, grade: str) -> str:
    if len(reason) > MAX_REASON:
        problem = Problem(
            "A reason is the name of one on a list, of at most {limit} characters.", limit=MAX_REASON
        )
        raise problem.at(field="reason")
    if grade == CIRCLE:
        raise Problem("Only △ and × take a reason.").at(field="reason")
    return reason


def _stored(key: str, given: _Candidate) -> Candidate:
    candidate: Candidate = {"id": key, "text": given.text}
    if given.used is not None:
        candidate["used"] = given.used
    if given.system_score is not None:
        candidate["system_score"] = given.system_score
    if given.system:
        candidate["system"] = given.system
    if given.meta:
        with located(field="meta"):
            candidate["meta"] = check_storable(given.meta)
    return candidate


def _final(candidate: _Candidate, is_marked: bool) -> CandidateFinal | None:
    score, correct = candidate.score, candidate.correct
    if grade := candidate.final_grade:
        if correct not in (None, grade == CIRCLE):
            raise Problem("“correct” contradicts “final_grade”: only ○ is correct.")
        return of_grade(grade)
    if candidate.votes and not is_marked:
        return None  # beside votes, a score is only what an export worked out from them
    if correct is None:
        if score is not None:
            raise Problem(
                "A final “score” needs “correct” beside it. A model's own score goes in “system_score”."
            )
        return None
    if score is None:
        return {"correct": correct}
    if is_marked and (score, correct) in _USUAL_GRADES:
        return of_grade(_USUAL_GRADES[score, correct])
    return {"score": score, "correct": correct}


def add_final(stored: Final, new: Final, rules: Rules) -> Final:
    for key, final in new["candidates"].items():
        if (old := stored["candidates"].get(key)) and not _is_known(old, final, rules):
            raise Problem("It already has another final label.").at(field=f"candidates[“{key}”]")
    return {"candidates": new["candidates"] | stored["candidates"]}


def _is_known(old: CandidateFinal, new: CandidateFinal, rules: Rules) -> bool:
    return new.items() <= old.items() or label_of(old, rules) == label_of(new, rules)


def record(judgments: Graded, verdict: Verdict[Label]) -> Json:
    candidates, votes, finals = [], ballots(judgments), finals_of(judgments)
    reasons = reasons_of(judgments) if any("reasons" in own for own in judgments.answers.values()) else {}
    for stored in judgments.content["candidates"]:
        key, candidate = stored["id"], {name: value for name, value in stored.items() if name != "late"}
        if votes[key]:
            given = reasons.get(key, {})
            candidate["votes"] = [
                {"annotator": name, "label": grade} | ({"reason": given[name]} if name in given else {})
                for name, grade in votes[key].items()
            ]
        if label := verdict.label["candidates"].get(key):
            candidate |= {"score": label["score"], "correct": label["correct"]}
            if key in finals:
                candidate |= _final_fields(finals[key], label, bool(votes[key]))
        candidates.append(candidate)
    return {"context": judgments.content["context"], "candidates": candidates}


def _final_fields(final: CandidateFinal, label: CandidateLabel, has_votes: bool) -> Json:
    """What makes an import read the label as final, and as the grade that it is."""
    if "grade" not in final or final.get("score") == label["score"]:
        return {"final": True} if has_votes else {}
    is_implied = _USUAL_GRADES.get((label["score"], label["correct"])) == final["grade"]
    return {"final": True} if is_implied else {"final": True, "final_grade": final["grade"]}
