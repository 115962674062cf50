"""What the list shows of each item."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import BigIntegerField, Exists, OuterRef, Subquery
from django.db.models.functions import Coalesce

from annotation.corrections.editing import revision_of
from annotation.kinds.judgments import Verdict
from annotation.kinds.records import Label
from annotation.privacy.showing import Veil
from annotation.projects.models import Item, Project
from annotation.quality.filtering import ItemFilter
from annotation.quality.models import STATUS_CHOICES, Confidence, Flag
from annotation.quality.verdicts import verdicts_of
from annotation.work.models import Gold, Suggestion


class Opinion(NamedTuple):
    """What a model would rather say: an objection to the label, or a suggestion where there is none."""

    lines: list[str]
    confidence: float | None
    label: str
    """As JSON, if one key press can make it the label."""


class ItemRow(NamedTuple):
    item: Item
    """With `is_gold`, `is_flagged` and `sureness`."""
    verdict: Verdict
    status_name: str
    answers: int
    is_final: bool
    disagreement: float | None
    text_revision: str
    drawn: object
    """For the kind's `row.html`."""
    opinions: list[Opinion]


def item_rows(project: Project, pks: Sequence[int], wanted: ItemFilter) -> list[ItemRow]:
    """In the order of `pks`. The labels are merged afresh, so they never wait for a worker."""
    kind, rules, veil = project.kind, project.rules, Veil(project)
    own = {"item": OuterRef("pk")}
    holder = Coalesce(OuterRef("copy_of"), OuterRef("pk"), output_field=BigIntegerField())
    items = (
        project.items(manager="objects")
        .annotate(
            is_gold=Exists(Gold.objects.filter(**own)),
            is_flagged=Exists(Flag.objects.filter(is_open=True, **own)),
            sureness=Subquery(Confidence.objects.filter(**own).values("value")),
            suggested=Subquery(Suggestion.objects.filter(item=holder).values("value")),
        )
        .in_bulk(pks)
    )
    doubts: dict[int, list[tuple[Label, float | None]]] = defaultdict(list)
    for doubt in wanted.doubts().filter(item__in=pks).order_by("-confidence") if wanted.doubted else ():
        doubts[doubt.item_id].append((doubt.predicted, doubt.confidence))
    rename, rows = kind.current_names(project), []
    for item, judgments, verdict in verdicts_of(project, [items[pk] for pk in pks if pk in items]):
        suggested = vars(item)["suggested"]
        said = doubts[item.pk] or ([(suggested, None)] if suggested and not verdict.label else [])
        opinions = [
            Opinion(
                kind.assistance.describe(item.content, rename(side)),
                confidence,
                json.dumps(rename(side)) if kind.suggestions else "",
            )
            for side, confidence in said
        ]
        record = veil.record(kind.record(judgments, verdict))
        rows.append(
            ItemRow(
                item,
                verdict,
                str(STATUS_CHOICES[verdict.status]),
                len(judgments.answers),
                bool(judgments.final),
                kind.browsing.facets(judgments, verdict, rules).disagreement,
                revision_of(item),
                kind.browsing.row(record, judgments, verdict, rules),
                opinions,
            )
        )
    return rows
