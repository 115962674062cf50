"""Further candidates for a context that is already there."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import TypeVar

from annotation.core import Json
from annotation.kinds.judgments import Judgments
from ranking.domain.records import MAX_CANDIDATES
from ranking.domain.systems import compares, plain_turns
from ranking.domain.types import Answer, Candidate, Content, Final, Graded

T = TypeVar("T")


def _has_same_source(one: Candidate, other: Candidate) -> bool:
    return one.get("system") == other.get("system")


# The surest first. A file may leave the systems out, or be the first to name them.
_MATCHES: list[Callable[[Candidate, Candidate], bool]] = [
    lambda given, stored: given["id"] == stored["id"] and _has_same_source(given, stored),
    _has_same_source,
    lambda given, stored: "system" not in given or "system" not in stored,
]


def has_own_ids(raw: Json) -> bool:
    return all(each.get("id") is not None for each in raw["candidates"])


def extend(content: Content, said: Graded, has_own_ids: bool = True) -> Graded | None:
    """None for another context, or for other text under the id and system of a stored candidate."""
    given, known = said.content["context"], content["context"]
    if given != known and not (compares(said.content) and plain_turns(given) == plain_turns(known)):
        return None
    ids, stored = _known(said.content, content), {each["id"]: each for each in content["candidates"]}
    further = [each for each in said.content["candidates"] if each["id"] not in ids]
    clashing = [each for each in further if each["id"] in stored]
    if has_own_ids and any(_has_same_source(each, stored[each["id"]]) for each in clashing):
        return None
    if len(stored) + len(further) > MAX_CANDIDATES:
        return None
    taken = {*stored, *(each["id"] for each in further)}
    free = (key for number in count(len(stored)) if (key := f"r{number}") not in taken)
    ids |= {each["id"]: next(free) if each["id"] in stored else each["id"] for each in further}
    added = [each | {"id": ids[each["id"]]} for each in further]
    if not (compares(content) or compares(said.content)):
        added = [each | {"late": True} for each in added]
    extended: Content = {"context": content["context"], "candidates": [*content["candidates"], *added]}
    return under_ids(said, ids, extended)


def _known(given: Content, content: Content) -> dict[str, str]:
    """The stored id of each given candidate that is there already."""
    left: dict[str, list[Candidate]] = {}
    for each in content["candidates"]:
        left.setdefault(each["text"], []).append(each)
    ids: dict[str, str] = {}
    for matches in _MATCHES:
        for each in given["candidates"]:
            alike = [] if each["id"] in ids else left.get(each["text"], [])
            if found := next((stored for stored in alike if matches(each, stored)), None):
                alike.remove(found)
                ids[each["id"]] = found["id"]
    return ids


def under_ids(said: Graded, ids: Mapping[str, str], content: Content) -> Graded:
    """The same votes, reasons and final labels about `content`, where the candidates have other ids."""

    def moved(by_id: Mapping[str, T]) -> dict[str, T]:
        return {ids[key]: value for key, value in by_id.items()}

    answers: dict[str, Answer] = {}
    for name, own in said.answers.items():
        answers[name] = own | {"grades": moved(own["grades"])}
        if "reasons" in own:
            answers[name]["reasons"] = moved(own["reasons"])
    final: Final | None = {"candidates": moved(said.final["candidates"])} if said.final else None
    return Judgments(content, answers, final)
