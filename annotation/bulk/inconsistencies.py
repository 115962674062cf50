"""Groups of items that contradict each other. No model is needed to find them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from django.db.models import Q

from annotation.core.problems import gettext_noop as _
from annotation.core.search import searchable
from annotation.core.splits import TEST, TRAIN, digest
from annotation.kinds.consistency import Labelled, Place
from annotation.kinds.judgments import Status
from annotation.projects.models import Project
from annotation.quality.scoring import score

Sort = Literal["texts", "phrases", "leaks"]

CAPTIONS: dict[Sort, str] = {
    "texts": _("One text, two labels"),
    "phrases": _("One phrase, two taggings"),
    "leaks": _("Test texts that are in train"),
}
SHOWN = 8
"""So many of the places of a phrase are shown for each way in which it is tagged."""


@dataclass
class Variant:
    """The items of a group that agree with each other."""

    label: list[str]
    """A text's label in short lines, a phrase's slot, or the split. Empty for a phrase that is not tagged."""
    items: list[int]
    choices: list[str]
    """The ways to settle the group that start from this variant."""
    places: list[Place] = field(default_factory=list)
    """The ones to show. Dev and test come first, since a person must see those to change them."""


@dataclass
class Group:
    sort: Sort
    text: str
    variants: list[Variant]

    @property
    def id(self) -> str:
        """It holds only as long as the group is just as it was shown."""
        return digest(repr(self))

    @property
    def lopsidedness(self) -> float:
        """One against fifty is likelier a slip than five against six. (The rule of succession.)"""
        sizes = [len(variant.items) for variant in self.variants]
        return (max(sizes) + 1) / (sum(sizes) + 2)


def sorts_for(project: Project) -> list[Sort]:
    return [sort for sort in CAPTIONS if sort != "phrases" or project.kind.consistency.HAS_SPANS]


def find_groups(project: Project, sort: Sort) -> list[Group]:
    """The likeliest slips first. It reads the whole project, and holds up no one."""
    return sorted(_FINDERS[sort](project), key=lambda group: -group.lopsidedness)


def _labelled(project: Project, *only: Q) -> list[Labelled]:
    score(project)
    items = project.items.filter(*only, score__status=Status.LABELLED).order_by("pk")
    return list(map(Labelled._make, items.values_list("pk", "content", "score__label").iterator()))


def _texts(project: Project) -> Iterator[Group]:
    kind = project.kind
    by_text = defaultdict(list)
    # Two texts may also have become the same by masking.
    for each in _labelled(project, Q(occurrences__gt=1) | Q(unmasked__isnull=False)):
        by_text[repr(kind.identity(each.content))].append(each)
    for copies in (copies for copies in by_text.values() if len(copies) > 1):
        by_label, said = defaultdict(list), defaultdict(set)
        for each in copies:
            parts = kind.consistency.parts(each.content, each.label)
            by_label[frozenset(parts.items())].append(each)
            for part, value in parts.items():
                said[part].add(value)
        if differing := [part for part, values in said.items() if len(values) > 1]:
            variants = [
                Variant(
                    kind.consistency.describe(alike[0].content, alike[0].label, differing),
                    [each.item for each in alike],
                    # A label that lacks the parts in question would settle nothing.
                    [f"like-{alike[0].item}"] if dict(label).keys() & differing else [],
                )
                for label, alike in sorted(by_label.items(), key=lambda entry: -len(entry[1]))
            ]
            yield Group("texts", kind.texts(copies[0].content)[0], variants)


def _phrases(project: Project) -> Iterator[Group]:
    labelled = _labelled(project)
    contents = {each.item: each.content for each in labelled}
    in_train = set(project.items.filter(split=TRAIN).values_list("pk", flat=True))
    for uses in project.kind.consistency.phrases(labelled).values():
        if len(uses) > 1:
            variants = [
                Variant(
                    [slot] if slot else [],
                    list(dict.fromkeys(place.item for place in places)),
                    [f"tag-{slot}" if slot else "untag"],
                    sorted(places, key=lambda place: place.item in in_train)[:SHOWN],
                )
                for slot, places in sorted(uses.items(), key=lambda use: -len(use[1]))
            ]
            item, start, end = variants[0].places[0]
            yield Group("phrases", project.kind.texts(contents[item])[0][start:end], variants)


def _leaks(project: Project) -> Iterator[Group]:
    """In any width, case or kana type, since a model all but sees through those."""

    def texts_in(split: str) -> Iterator[tuple[int, str, tuple[str, ...]]]:
        rows = project.items.filter(split=split).order_by("pk").values_list("pk", "content")
        for pk, content in rows.iterator():
            texts = project.kind.texts(content)
            yield pk, texts[0], tuple(map(searchable, texts))

    tested, trained, titles = defaultdict(list), defaultdict(list), {}
    for pk, title, texts in texts_in(TEST):
        tested[texts].append(pk)
        titles[texts] = title
    for pk, _title, texts in texts_in(TRAIN) if tested else ():
        if texts in tested:
            trained[texts].append(pk)
    for texts, pks in trained.items():
        test = Variant([TEST], tested[texts], ["move-to-train", "withdraw-test"])
        yield Group("leaks", titles[texts], [test, Variant([TRAIN], pks, ["withdraw-train"])])


_FINDERS: dict[Sort, Callable[[Project], Iterator[Group]]] = {
    "texts": _texts,
    "phrases": _phrases,
    "leaks": _leaks,
}
