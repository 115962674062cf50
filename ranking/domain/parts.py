"""Votes counted reply by reply: for a context that compares systems, or that gained a candidate later."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from annotation.core.splits import digest
from annotation.core.text import normalise
from ranking.domain import additions, finds, grading
from ranking.domain.rules import Rules
from ranking.domain.scores import ballots, finals_of
from ranking.domain.systems import compares, systems_of, twins
from ranking.domain.types import Answer, Content, Graded, Layout

KEYS = ("system", "late")
_PLACES = 2**30
_GOLDEN_STEP = round(_PLACES * (5**0.5 - 1) / 2)

extend, has_own_ids = additions.extend, additions.has_own_ids


def counts_apart(content: Content) -> bool:
    return any("system" in each or "late" in each for each in content["candidates"])


def _in_play(judgments: Graded, rules: Rules) -> list[str]:
    """Each reply of a system, once. Without systems, the later pages still wait for someone's ○."""
    content = judgments.content
    if compares(content):
        return list(dict.fromkeys(twins(content).values()))
    usual = finds.in_play(judgments, rules)
    return [each["id"] for each in content["candidates"] if each["id"] in usual or "late" in each]


def owed(judgments: Graded, held: Iterable[Layout], overlap: int, rules: Rules) -> dict[str, int]:
    votes, finals, first = ballots(judgments), finals_of(judgments), twins(judgments.content)
    coming = Counter(first.get(key) for layout in held for key in _first_page(layout))
    lacking = {key: overlap - len(votes[key]) - coming[key] for key in _in_play(judgments, rules)}
    return {key: number for key, number in lacking.items() if number > 0 and key not in finals}


def _first_page(layout: Layout) -> list[str]:
    return layout["order"][: layout["page_size"]]


def covered(content: Content, answer: Answer) -> set[str]:
    first = twins(content)
    return {first[key] for key in answer["grades"] if key in first}


def lay_out(judgments: Graded, wanted: Collection[str], rules: Rules, earlier: Layout | None) -> Layout:
    if earlier and set(_first_page(earlier)) == set(wanted):
        return earlier
    content = judgments.content
    if compares(content) or len(wanted) < len(_in_play(judgments, rules)):
        return grading.lay_out_page(list(wanted), rules) | {"stratum": stratum(content)}
    others = [each["id"] for each in content["candidates"] if each["id"] not in wanted]
    return grading.lay_out_pages([*wanted, *others], max(len(wanted), rules.page_size))


def join(earlier: Answer, later: Answer) -> Answer:
    joined: Answer = {"grades": earlier["grades"] | later["grades"]}
    if "pass" in earlier or "pass" in later:
        joined["pass"] = earlier.get("pass", False) or later.get("pass", False)
    kept = {key: reason for key, reason in earlier.get("reasons", {}).items() if key not in later["grades"]}
    if reasons := kept | later.get("reasons", {}):
        joined["reasons"] = reasons
    return joined


def place(key: str, content: Content) -> int:
    """Uniform for each context. The turns of one chat lie far apart, so the order goes round the chats."""
    if not compares(content):
        return 0
    found = re.fullmatch(r"(.+)-([0-9]{1,4})", key)
    chat, turn = (found[1], int(found[2])) if found else (key, 0)
    return 1 + (_drawn("place", chat) + turn * _GOLDEN_STEP) % _PLACES


def overlap(key: str, overlap: int, rules: Rules) -> int:
    return overlap if rules.full_share == 100 or 100 * _drawn("full", key) < rules.full_share * _PLACES else 1


def _drawn(purpose: str, key: str) -> int:
    """From the id alone, so that the draw outlasts a late system, an edit and an export."""
    return int(digest(f"{purpose}:{key}"), 16) % _PLACES


def stratum(content: Content) -> str:
    """The system, where each has dialogues of its own. Replies to one context are graded together anyway."""
    systems = systems_of(content)
    return systems.pop() if len(systems) == 1 else ""


def gives_away(key: str, content: Content) -> bool:
    """Of an item with one system: an id that holds the system's name, or that was made from its file's."""
    if not (name := normalise(stratum(content))):
        return False
    if re.search(r":\d+(~[0-9a-f]{8})?(-\d+)?$", key):
        return True
    if len(name) <= 2 and name.isdecimal():  # ids hold a number by chance
        return False
    beside = "[a-z]" if len(name) > 2 else "[a-z0-9]"
    return bool(re.search(rf"(?<!{beside}){re.escape(name)}(?!{beside})", normalise(key)))
