"""The labels of copies: what a late one is given, what a reviewer settles, and how they are exported."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from annotation.core import Json
from annotation.db import bulk
from annotation.kinds.judgments import CONTESTED, Judgments, Status
from annotation.projects.models import Import, Item, Project, SourceType
from annotation.quality.models import Decision
from annotation.quality.verdicts import Merged, verdicts_of
from annotation.work import copies, seats
from annotation.work.marks import mark_changed
from annotation.work.models import Assignment


class Named(Protocol):
    """What matters here of a record."""

    copy_of: str | None
    judgments: Judgments


class NamedCopies:
    """For a batch of an import: the records that name, in `copy_of`, an earlier one that has their votes.

    Their label is only what an export worked out from those. Without that record it is kept, as final.
    """

    def __init__(self, origin: Import, records: Sequence[Named]) -> None:
        self.own = Item.stored.filter(project=origin.project, origin=origin)
        self.named = {record.copy_of for record in records if record.copy_of}
        self.firsts = {item.key: item for item in self.own.filter(key__in=self.named, copy_of=None)}
        self.links: dict[str, str] = {}

    def note(self, record: Named, item: Item) -> None:
        """`item` is the record's, stored or new."""
        first = self.firsts.get(record.copy_of or "")
        is_alike = first and (first.text_digest, first.split) == (item.text_digest, item.split)
        if record.copy_of and not record.judgments.answers and (item.pk or is_alike):
            record.judgments.final = None
            if first and not item.pk:
                self.links[item.key] = first.key
        elif item.key in self.named and not item.pk:
            self.firsts[item.key] = item

    def save(self) -> None:
        """Once the new items are stored."""
        pks = dict(self.own.filter(key__in={*self.links, *self.links.values()}).values_list("key", "pk"))
        bulk.update(Item, [{"id": pks[key], "copy_of": pks[first]} for key, first in self.links.items()])


def repeated_texts(origin: Import) -> list[str]:
    """The digests of those of an import's texts that occur more than once in its project."""
    brought = Item.stored.filter(origin=origin).values("text_digest")
    alike = Item.in_use.filter(project=origin.project, text_digest__in=brought).values("text_digest")
    return list(alike.annotate(n=Count("pk")).filter(n__gt=1).values_list("text_digest", flat=True))


def admit(project: Project, pks: list[int]) -> None:
    """Before a batch of an import gets its seats, under the project's lock."""
    joined = copies.join(project, pks, up_to=max(pks))
    links = dict(Item.stored.filter(pk__in=pks, copy_of__isnull=False).values_list("pk", "copy_of"))
    if not links:
        return
    _inherit_decisions(project, {pk: links[pk] for pk in joined})
    has_votes = Exists(Assignment.objects.counted().filter(item=OuterRef("copy_of")))
    if changed := Item.stored.filter(has_votes | Q(decision__isnull=False), pk__in=list(links)).values("pk"):
        mark_changed(project, Item.stored.filter(pk__in=changed))
    closed = Q(decision__isnull=False) | Q(gold__isnull=False)
    seats.reconcile(
        project, Item.stored.filter(closed, pk__in=set(links.values())).values_list("pk", flat=True)
    )


def _inherit_decisions(project: Project, links: dict[int, int]) -> None:
    """A reviewer's decision was about the text, unless it left some copy with the label of the votes."""
    undecided = Item.in_use.filter(copy_of=OuterRef("item"), decision=None).exclude(pk__in=list(links))
    decided = Decision.objects.filter(
        ~Exists(undecided), item__in=set(links.values()), source=SourceType.PERSON
    )
    if not (by_holder := decided.select_related("item").in_bulk()):
        return
    decisions, needs = [], []
    heirs = Item.stored.filter(pk__in=list(links), copy_of__in=list(by_holder))
    for pk, content in heirs.values_list("pk", "content"):
        given = by_holder[links[pk]]
        value = project.kind.for_copy(given.value, given.item.content, content)
        decisions.append(
            {"item_id": pk, "value": value, "source": given.source, "reviewer_id": given.reviewer_id}
        )
        needs.append({"id": pk, "needs_answers": given.item.needs_answers})
    bulk.insert(Decision, decisions)
    bulk.update(Item, needs)


def set_of(item: Item) -> QuerySet[Item]:
    """The other items in use that share its seats."""
    holder = item.copy_of_id or item.pk
    return Item.in_use.filter(Q(pk=holder) | Q(copy_of=holder)).exclude(pk=item.pk).order_by("pk")


def settled_with(project: Project, item: Item) -> list[Item]:
    """The copies that a decision on the item is for too. A label that stands is corrected for it alone."""
    if item.occurrences == 1:
        return []
    [(_, judgments, verdict)] = verdicts_of(project, [item])
    if verdict.status == Status.LABELLED and not verdict.tallies.get(CONTESTED):
        return []
    open_ones = set_of(item).filter(needs_answers=True, gold=None).annotate(final=F("decision__value"))
    return [each for each in open_ones if each.final in (None, judgments.final)]


def as_exported(project: Project, merged: Iterable[Merged]) -> Iterator[tuple[Merged, Json]]:
    """Each with the further fields of its record. The votes of a set go with the first of it that comes.

    The later ones name that one in `copy_of`. Those with a final label of their own have the label alone.
    """
    firsts: dict[int, str] = {}
    for judged in merged:
        item, judgments, _ = judged
        holder = item.copy_of_id or item.pk
        if holder in firsts:
            fields = {} if judgments.final else {"copy_of": firsts[holder]}
            yield judged._replace(judgments=replace(judgments, answers={})), fields
            continue
        if item.occurrences > 1 and judgments.answers:
            seen = project.kind.consensus.observe(judgments)
            if any(seen.units) or seen.spans:  # a pass with no grade is not exported
                firsts[holder] = item.envelope["id"]
        yield judged, {}
