"""Contexts as turns of chats."""

from collections.abc import Sequence

from annotation.core.text import normalise
from annotation.kinds.chats import Exchange
from annotation.kinds.judgments import Judgments
from ranking.domain.additions import under_ids
from ranking.domain.scores import finals_of
from ranking.domain.types import Candidate, Content, Graded, Turn


def exchange(judgments: Graded) -> Exchange:
    """The reply that was used; else the correct ones; else any."""
    candidates = judgments.content["candidates"]
    used = [each for each in candidates if each.get("used")]
    finals = finals_of(judgments)
    correct = [each for each in candidates if each["id"] in finals and finals[each["id"]]["correct"]]
    return Exchange(_texts(judgments.content["context"]), _texts(used or correct or candidates), bool(used))


def onto(logged: Graded, content: Content) -> Graded | None:
    """The item may have mined candidates too, either context may have been cut, and saving may respace it."""
    [reply], candidates = _folded(logged.content["candidates"]), _folded(content["candidates"])
    pairs = zip(_folded(logged.content["context"])[::-1], _folded(content["context"])[::-1], strict=False)
    if reply not in candidates or any(one != other for one, other in pairs):
        return None
    stored = content["candidates"][candidates.index(reply)]
    return Judgments(content, under_ids_of(logged, content | {"candidates": [stored]}).answers)


def under_ids_of(said: Graded, content: Content) -> Graded:
    """Another file may give the same replies other ids, or none."""
    pairs = zip(said.content["candidates"], content["candidates"], strict=True)
    ids = {given["id"]: stored["id"] for given, stored in pairs}
    return under_ids(said, ids, said.content)


def _texts(parts: Sequence[Turn | Candidate]) -> list[str]:
    return [part["text"] for part in parts]


def _folded(parts: Sequence[Turn | Candidate]) -> list[str]:
    return [normalise(part["text"]) for part in parts]
