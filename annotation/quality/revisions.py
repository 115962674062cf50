"""Telling whether a reviewer knew of the final label that they replace."""

from annotation.kinds.records import Final, Layout
from annotation.projects.models import Item
from annotation.quality.models import Decision


def final_revision(item: Item) -> int:
    decision = Decision.objects.filter(item=item).first()
    return decision.revision if decision else 0


def saved_final(item: Item, layout: Layout) -> Final:
    """The final label as an `answer` in this layout, and its `revision`."""
    kind, decision = item.project.kind, Decision.objects.filter(item=item).first()
    if decision is None:
        return {"answer": None, "revision": 0}
    answer = kind.present_answer(layout, kind.as_answer(decision.value, item.project.rules))
    return {"answer": answer, "revision": decision.revision}
