"""The order of a list of items."""

from django.db.models import F, OrderBy, OuterRef, QuerySet, Subquery
from django.db.models.lookups import IsNull

from annotation.projects.models import Item, Project
from annotation.quality.filtering import ItemFilter, Sort

_ORDERS: dict[Sort, OrderBy] = {
    "disagreement": F("score__disagreement").desc(nulls_last=True),
    "confidence": F("confidence__value").asc(nulls_last=True),
    "changed": F("changed_at").desc(nulls_last=True),
    "frequency": F("occurrences").desc(),
}


def listed(project: Project, wanted: ItemFilter) -> QuerySet[Item]:
    """Without a sort, the most similar or the strongest doubts come first, if asked for."""
    items = wanted.items_of(project)
    if wanted.sort:
        return items.order_by(_ORDERS[wanted.sort], "pk")
    if wanted.similar:  # copies come last, or one common text would fill the page
        return items.order_by(IsNull(F("copy_of"), False).asc(), F("remoteness"), "pk")
    if wanted.doubted:
        strongest = wanted.doubts().filter(item=OuterRef("pk")).order_by("-confidence")
        return items.order_by(Subquery(strongest.values("confidence")[:1]).desc(), "pk")
    return items
