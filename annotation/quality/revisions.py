"""Telling whether a reviewer knew of the text that they label, and of the final label that they replace."""

from django.db.models import Count, Q

from annotation.changes.models import Kept
from annotation.core.problems import Problem
from annotation.kinds.records import Layout
from annotation.projects.models import Item
from annotation.quality.models import Decision
from annotation.work.revisions import SavedAnswer, Stale

_LABEL_BITS = 32


def final_revision(item: Item) -> int:
    """The low bits stand for the final label, and those above them count the edits of the texts."""
    decision = Decision.objects.filter(item=item).first()
    edits = Kept.objects.filter(item=item, before__has_key="content")
    count = edits.aggregate(all=Count("pk") + Count("pk", filter=Q(is_undone=True)))["all"]
    return count << _LABEL_BITS | (decision.revision if decision else 0)


def require_current(item: Item, layout: Layout, known: int | None) -> None:
    """Another label can be replaced on purpose, but offsets into another text cannot be saved at all."""
    revision = final_revision(item)
    if known is None or known == revision:
        return
    if known >> _LABEL_BITS != revision >> _LABEL_BITS:
        raise Problem("Someone has edited this item meanwhile. Look at it again before you save.")
    saved: SavedAnswer = {"answer": None, "revision": revision}
    if decision := Decision.objects.filter(item=item).first():
        kind = item.project.kind
        saved["answer"] = kind.present_answer(layout, kind.as_answer(decision.value, item.project.rules))
    raise Stale(saved)
