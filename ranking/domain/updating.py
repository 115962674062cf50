"""In an import that updates, a record's candidates correct the stored ones, or join them."""

from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import count

from annotation.core import Json
from annotation.core.problems import Problem
from ranking.domain import additions
from ranking.domain.finals import label_of
from ranking.domain.records import MAX_CANDIDATES, add_final
from ranking.domain.rules import Rules
from ranking.domain.types import Candidate, Content, Final, Graded, Label

_USUAL = Rules()


def completed(raw: Json, stored: Callable[[], Content]) -> Json:
    given = raw.get("candidates")
    parts = given if isinstance(given, list) else []
    bare = [each for each in parts if isinstance(each, dict) and each.get("text") is None]
    if raw.get("context") is not None and given is not None and not bare:
        return raw
    content = stored()
    texts = {each["id"]: each["text"] for each in content["candidates"]}
    if given is None:
        given = [{"id": key, "text": text} for key, text in texts.items()]
    elif bare:
        given = [each | {"text": texts.get(str(each.get("id")))} if each in bare else each for each in parts]
    context = content["context"] if raw.get("context") is None else raw["context"]
    return raw | {"context": context, "candidates": given}


def as_final(raw: Json) -> Json:
    def is_labelled(candidate: Json) -> bool:
        return candidate.get("score") is not None or candidate.get("correct") is not None

    return raw | {"candidates": [each | {"final": is_labelled(each)} for each in raw["candidates"]]}


def unnamed(raw: Json) -> list[int]:
    return [place for place, each in enumerate(raw["candidates"]) if each.get("id") is None]


def updated(stored: Graded, said: Graded, unnamed: Collection[int]) -> Graded:
    """A candidate is known by its own id, its text, or as the only one of its system: never by place."""
    given, known = said.content["candidates"], {each["id"]: each for each in stored.content["candidates"]}
    ids = {
        each["id"]: each["id"] for at, each in enumerate(given) if at not in unnamed and each["id"] in known
    }
    for matches in (_has_same_text, _has_same_system):
        rest = [each for each in given if each["id"] not in ids]
        for each in rest:
            alike = [key for key, own in known.items() if key not in ids.values() and matches(each, own)]
            is_clear = len(alike) == sum(matches(each, other) for other in rest) == 1
            if alike and (matches is _has_same_text or (is_clear and given.index(each) in unnamed)):
                ids[each["id"]] = alike[0]
    taken = {*known, *(each["id"] for each in given)}
    free = (key for number in count(len(known)) if (key := f"r{number}") not in taken)
    whole: list[Candidate] = []
    for each in given:
        if each["id"] in ids:
            key = ids[each["id"]]
            known[key] = _corrected(known[key], each)
        else:
            key = ids[each["id"]] = next(free) if each["id"] in known else each["id"]
        whole.append(known.get(key) or each | {"id": key})
    context = said.content["context"]
    corrected = additions.under_ids(said, ids, {"context": context, "candidates": whole})
    if extended := additions.extend({"context": context, "candidates": list(known.values())}, corrected):
        return extended
    raise Problem("A context has at most {limit} candidates.", limit=MAX_CANDIDATES)


def _corrected(stored: Candidate, given: Candidate) -> Candidate:
    """A spreadsheet saves a small score with fewer digits than a row's check covers, and that is no edit."""
    corrected = stored | given | {"id": stored["id"]}
    old = stored.get("system_score")
    if old and abs(old) < 0.1 and given.get("system_score") in (round(old, 9), float(f"{old:.5e}")):
        corrected["system_score"] = old
    return corrected


def _has_same_text(given: Candidate, stored: Candidate) -> bool:
    systems = {given.get("system"), stored.get("system")} - {None}
    return given["text"] == stored["text"] and len(systems) < 2


def _has_same_system(given: Candidate, stored: Candidate) -> bool:
    return "system" in given and given["system"] == stored.get("system")


def overlaid(stored: Final | None, given: Final, agreed: Label | None, rules: Rules) -> Final | None:
    """A label that says the same as the stored one leaves that as it is, with its reviewer's grade."""
    finals = dict(stored["candidates"]) if stored else {}
    for key, new in given["candidates"].items():
        own = agreed["candidates"].get(key) if agreed and key not in finals else None
        if own and (own["score"], own["correct"]) == (new.get("score"), new["correct"]):
            continue
        if key in finals:
            with suppress(Problem):
                add_final({"candidates": {key: finals[key]}}, {"candidates": {key: new}}, rules)
                continue
        finals[key] = new
    return {"candidates": finals} if finals else None


def outline(content: Content, final: Final | None) -> object:
    finals = final["candidates"] if final else {}
    return [
        content["context"],
        [
            {name: value for name, value in each.items() if name not in ("id", "late")}
            | {"label": label_of(finals[each["id"]], _USUAL) if each["id"] in finals else None}
            for each in content["candidates"]
        ],
    ]
