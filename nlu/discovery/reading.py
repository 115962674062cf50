"""The groups as they are now: with those of their texts that still have no intent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.core.batches import batched
from annotation.core.splits import TRAIN
from annotation.core.text import normalise
from annotation.kinds.judgments import Status
from annotation.projects.models import Item, Project
from annotation.quality.models import Decision, Score
from nlu.discovery.models import Group

MOST_LINES = 500
"""Of a group that are shown, and so can be named, at a time."""


class Line(NamedTuple):
    item: int
    """The first that has the text."""
    text: str
    copies: int


@dataclass
class Found:
    group: Group
    copies: list[list[int]]
    """The items of each text, the most typical text first."""

    @property
    def size(self) -> int:
        return sum(map(len, self.copies))

    @property
    def is_remnant(self) -> bool:
        """What was left when the group was named."""
        return self.group.was_named and len(self.copies) < len(self.group.digests)


class Described(NamedTuple):
    id: int
    size: int
    texts: int
    is_remnant: bool
    words: list[str]
    lines: list[Line]


def open_items(project: Project) -> QuerySet[Item]:
    """The training items without an intent. Disputed ones are left to the reviewers."""
    final = Decision.objects.filter(item=OuterRef("pk"), value__has_key="intent")
    voted = Score.objects.filter(Q(label__has_key="intent") | Q(status=Status.DISPUTED), item=OuterRef("pk"))
    return project.items.filter(~Exists(final), ~Exists(voted), split=TRAIN, gold=None)


def open_copies(project: Project) -> dict[str, list[int]]:
    """Those items, by the digest of their text."""
    copies = defaultdict(list)
    for digest, pk in open_items(project).order_by("pk").values_list("text_digest", "pk"):
        copies[digest].append(pk)
    return dict(copies)


def standing(project: Project, copies: dict[str, list[int]] | None = None) -> list[Found]:
    """Those with anything left. Their order stays while they are being named, but for the remnants."""
    copies = open_copies(project) if copies is None else copies
    found = (
        Found(group, [copies[each] for each in group.digests if each in copies])
        for group in project.groups.order_by("-made_by", "pk")
    )
    return sorted((each for each in found if each.copies), key=lambda each: each.is_remnant)


def texts_of(pks: Iterable[int]) -> dict[int, str]:
    batches = (Item.stored.filter(pk__in=batch).values_list("pk", "content") for batch in batched(pks))
    return {pk: content["text"] for batch in batches for pk, content in batch}


def describe(groups: Sequence[Found], most_lines: int = MOST_LINES) -> list[Described]:
    texts = texts_of(pks[0] for each in groups for pks in each.copies[:MOST_LINES])
    described = []
    for each in groups:
        lines = [Line(pks[0], texts[pks[0]], len(pks)) for pks in each.copies[:MOST_LINES] if pks[0] in texts]
        # The lines that had a word may since have been named, or the word masked as a personal detail.
        said = normalise("".join(line.text for line in lines))
        words = [word for word in each.group.words if word in said]
        described.append(
            Described(each.group.pk, each.size, len(each.copies), each.is_remnant, words, lines[:most_lines])
        )
    return described
