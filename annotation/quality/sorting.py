"""The order of a list of items."""

from django.db.models import F, OrderBy, QuerySet
from django.db.models.lookups import IsNull

from annotation.projects.models import Item, Project
from annotation.quality.filtering import ItemFilter, Sort

_ORDERS: dict[Sort, OrderBy] = {
    "disagreement": F("score__disagreement").desc(nulls_last=True),
    "confidence": F("confidence__value").asc(nulls_last=True),
    "changed": F("changed_at").desc(nulls_last=True),
    "frequency": F("occurrences").desc(),
}


def listed(project: Project, wanted: ItemFilter) -> QuerySet[Item, int] | list[int]:
    """The items' ids. Without a sort, the most similar or the strongest doubts come first, if asked for."""
    ids = wanted.items_of(project).values_list("pk", flat=True)
    if wanted.sort:
        ids = ids.order_by(_ORDERS[wanted.sort], "pk")
        # Counting and then sorting would try the conditions on every item twice.
        return ids if wanted == ItemFilter(sort=wanted.sort) else list(ids)
    if wanted.similar:  # copies come last, or one common text would fill the page
        return ids.order_by(IsNull(F("copy_of"), False).asc(), F("remoteness"), "pk")
    if wanted.doubted:  # a join gives a row for each doubt, but is far quicker than a subquery for each item
        part = {} if wanted.doubted == "any" else {"doubts__part": wanted.doubted}
        joined = ids.filter(doubts__version=F("version"), **part)
        return list(dict.fromkeys(joined.order_by("-doubts__confidence", "pk")))
    return ids
