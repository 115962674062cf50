"""Gathering what was said about items, and merging it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from annotation.core.batches import batched
from annotation.core.splits import TRAIN
from annotation.core.text import MAX_NAME
from annotation.kinds.adaptive import CrowdRules
from annotation.kinds.consensus import Merge
from annotation.kinds.judgments import Judgments, Verdict
from annotation.projects.models import Item, Project, SourceType
from annotation.quality.batching import item_batches
from annotation.quality.models import Decision
from annotation.work.handing_over import TERMS
from annotation.work.models import Answer

Gathered = tuple[Item, Judgments]


class Merged(NamedTuple):
    item: Item
    judgments: Judgments
    verdict: Verdict


def verdicts_of(project: Project, items: Sequence[Item]) -> list[Merged]:
    return list(_merged(project, _gather(project, items, {})))


def all_verdicts(project: Project, items: QuerySet[Item]) -> Iterator[Merged]:
    """In import order and in batches. Each verdict is merged from the very answers that come with it."""
    return _merged(project, gather_all(project, items))


def gather_all(project: Project, items: QuerySet[Item]) -> Iterator[Gathered]:
    names: dict[int, str] = {}
    for batch in item_batches(items):
        yield from _gather(project, batch, names)


def gather_once(project: Project, items: QuerySet[Item]) -> Iterator[Gathered]:
    """For counting votes and agreement. Those that copies share come with the first of them alone."""
    names: dict[int, str] = {}
    seen: set[int] = set()
    for batch in item_batches(items):
        for item, judgments in _gather(project, batch, names, with_duplicates=False):
            holder = item.copy_of_id or item.pk
            yield item, replace(judgments, answers={}, prompted=set()) if holder in seen else judgments
            seen.add(holder)


def _merged(project: Project, gathered: Iterable[Gathered]) -> Iterator[Merged]:
    merge, rules = project.kind.consensus.merge, project.rules
    for item, judgments in gathered:
        yield Merged(item, judgments, verdict_of(item, judgments, merge, rules))


def verdict_of(item: Item, judgments: Judgments, merge: Merge, rules: CrowdRules) -> Verdict:
    """An item that was finished once needs no more answers for a label than it did then."""
    overlap = item.overlap
    if earlier := item.finished_under:
        overlap = min(overlap, earlier["overlap"])
        rules = replace(rules, adaptive=rules.adaptive or earlier["adaptive"])
    return merge(judgments, overlap, rules)


def _gather(
    project: Project, items: Sequence[Item], names: dict[int, str], with_duplicates: bool = True
) -> Iterator[Gathered]:
    """`names` gains the annotators that it lacks. A copy gets its holder's answers, and its terms."""
    ids = {item.copy_of_id or item.pk for item in items}
    answers: dict[int, dict[int, str]] = defaultdict(dict)
    prompted: dict[int, list[int]] = defaultdict(list)
    counted = Answer.objects.counted().filter(assignment__item__in=ids)
    if not with_duplicates:
        counted = counted.filter(assignment__is_duplicate=False)
    columns = [f"assignment__{name}" for name in ("item", "member", "saw_suggestion", "is_latest", "id")]
    # Parsing is most of the cost. It is far less with this parser, and with one item's objects alive at once.
    as_text = Cast("value", TextField())
    sittings: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)  # the earlier, of who sat again
    for item_id, member_id, saw_suggestion, is_latest, seat, value in counted.values_list(*columns, as_text):
        if is_latest:
            answers[item_id][member_id] = value  # the newest revision comes last
        else:
            sittings[item_id, member_id][seat] = value
        if saw_suggestion:
            prompted[item_id].append(member_id)
    for (item_id, member_id), earlier in sittings.items():
        assert project.kind.parts
        own = filter(None, [*earlier.values(), answers[item_id].get(member_id)])
        answers[item_id][member_id] = json.dumps(reduce(project.kind.parts.join, map(from_json, own)))
    finals = dict(Decision.objects.filter(item__in=[item.pk for item in items]).values_list("item", "value"))
    shared = {item.copy_of_id for item in items if item.copy_of_id and answers[item.copy_of_id]}
    holders = Item.stored.only("content", *TERMS).in_bulk(shared)
    if unnamed := {member_id for own in answers.values() for member_id in own if member_id not in names}:
        names |= annotator_names(project, unnamed)
    for item in items:
        source = item.copy_of_id or item.pk
        texts = sorted((names[member_id], text) for member_id, text in answers[source].items())
        by_name = {name: from_json(text) for name, text in texts}
        if item.copy_of_id and (holder := holders.get(source)):
            vars(item).update({name: getattr(holder, name) for name in TERMS})
            for_copy = partial(project.kind.for_copy, source=holder.content, target=item.content)
            by_name = {name: for_copy(answer) for name, answer in by_name.items()}
        saw = {names[member_id] for member_id in prompted[source]}
        final = finals.get(item.pk)
        is_open = bool(final) and item.needs_answers
        yield item, Judgments(item.content, by_name, final, item.split == TRAIN, saw, is_open)


def annotator_names(project: Project, ids: Iterable[int] | None = None) -> dict[int, str]:
    """A different name for each member, or for those with these ids."""
    members = project.members.values_list("pk", "name", "source")
    rows = members if ids is None else [row for some in batched(ids) for row in members.filter(pk__in=some)]
    aliases = _aliases(project) if any(source == SourceType.IMPORTED for _, _, source in rows) else {}
    return {pk: aliases.get(pk, name) for pk, name, _ in rows}


def _aliases(project: Project) -> dict[int, str]:
    """An imported name gives way to an account that shares it."""
    accounts = project.members.filter(source=SourceType.PERSON).values("name")
    imported = project.members.filter(source=SourceType.IMPORTED)
    clashing = imported.filter(name__in=accounts).order_by("pk").values_list("pk", "name")
    taken = set(project.members.values_list("name", flat=True)) if clashing else set()
    aliases = {}
    for pk, name in clashing:
        stem, number = name[: MAX_NAME - 20], 1
        alias = f"{stem} (imported)"
        while alias in taken:
            number += 1
            alias = f"{stem} (imported {number})"
        taken.add(alias)
        aliases[pk] = alias
    return aliases
