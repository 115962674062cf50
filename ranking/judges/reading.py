"""What a judge says of the replies as they stand now."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

from annotation.core.batches import batched
from annotation.core.problems import Problem
from annotation.core.splits import digest
from annotation.projects.models import Item, Project
from annotation.quality.batching import item_batches
from ranking.domain.types import Content
from ranking.judges.models import Judge


class Said(NamedTuple):
    """A grade or a score; or neither, and then the answer that could not be read."""

    grade: str = ""
    score: float | None = None
    unread: str = ""

    @property
    def is_missing(self) -> bool:
        return not self.grade and self.score is None


class Coverage(TypedDict):
    replies: int
    judged: int
    unreadable: int
    waiting: int


def find_judge(project: Project, name: str) -> Judge:
    if judge := project.judges.filter(name=name.strip()).first():
        return judge
    known = ", ".join(project.judges.values_list("name", flat=True)) or "—"
    raise Problem("There is no judge “{name}”. There are: {known}.", name=name, known=known)


def digests(item: Item) -> dict[str, str]:
    """Of each reply with its context, by candidate. An edit changes it, and masking a detail does not."""
    content: Content = item.unmasked or item.content
    context = json.dumps([[turn["speaker"], turn["text"]] for turn in content["context"]])
    return {each["id"]: digest(context + each["text"].strip()) for each in content["candidates"]}


def said_of(judge: Judge, items: Sequence[Item]) -> dict[int, dict[str, Said]]:
    """By item and candidate. A judgment of a text that has since been edited is left out."""
    found: dict[int, dict[str, Said]] = defaultdict(dict)
    for batch in batched(items):
        current = {item.pk: digests(item) for item in batch}
        rows = judge.judgments.filter(item__in=current)
        for pk, key, judged, grade, score, unread in rows.values_list(
            "item", "candidate", "digest", "grade", "score", "unread"
        ):
            if current[pk].get(key) == judged:
                found[pk][key] = Said(grade, score, unread)
    return found


def all_said(judge: Judge) -> Iterator[tuple[Item, dict[str, Said]]]:
    """Every item in use, in import order, judged or not."""
    for batch in item_batches(judge.project.items.all()):
        said = said_of(judge, batch)
        yield from ((item, said[item.pk]) for item in batch)


def taught_items(judge: Judge) -> set[int]:
    """Those that it was trained or prompted with, and their copies. Their votes must not correct it."""
    copies = judge.project.items.filter(text_digest__in=judge.taught.values("item__text_digest"))
    return {*judge.taught.values_list("item", flat=True), *copies.values_list("pk", flat=True)}


def coverage(judge: Judge) -> Coverage:
    replies = asked = unreadable = 0
    for item, said in all_said(judge):
        replies += len(item.content["candidates"])
        asked += len(said)
        unreadable += sum(each.is_missing for each in said.values())
    return {
        "replies": replies,
        "judged": asked - unreadable,
        "unreadable": unreadable,
        "waiting": replies - asked,
    }
