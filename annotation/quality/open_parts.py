"""Asking annotators for the part that a label lacks, such as the slots of an utterance that has its intent.

An item with a final label takes the rest from its votes for as long as it `needs_answers`.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from annotation.kinds.adaptive import FEWEST
from annotation.kinds.judgments import Status
from annotation.projects.models import MAX_OVERLAP, Item, Project, SourceType
from annotation.quality.verdicts import verdicts_of


def sending_out(project: Project, pks: Collection[int], by: int) -> dict[int, dict[str, Any]]:
    """What a correction must put to open seats for the missing part. Items that lack none are left out.

    A part that people agreed on becomes final, as the decision of the member `by`.
    """
    missing_from = project.kind.missing_parts(project)
    states: dict[int, dict[str, Any]] = defaultdict(dict)
    items = Item.in_use.filter(pk__in=pks, gold=None)
    for item, judgments, verdict in verdicts_of(project, list(items)):
        if verdict.status != Status.LABELLED or not (missing := missing_from(verdict.label)):
            continue
        if not item.needs_answers:
            states[item.pk]["needs_answers"] = True
        if not judgments.final:
            source = {"source": SourceType.PERSON, "source_name": "", "reviewer_id": by}
            states[item.pk]["final"] = {"value": verdict.label, "replaced": None, **source}
        # Those who left the part out have taken seats, but have no say in it.
        silent = sum(bool(missing & missing_from(answer)) for answer in judgments.answers.values())
        overlap = min(MAX_OVERLAP, silent + max(project.overlap, FEWEST))
        if silent and overlap > item.overlap:
            terms: dict[str, Any] = {"overlap": overlap, "has_own_overlap": True}
            if item.occurrences > 1:  # its copies keep their label meanwhile
                earlier = {"overlap": item.overlap, "adaptive": project.rules.adaptive}
                terms["finished_under"] = item.finished_under or earlier
            states[item.copy_of_id or item.pk] |= terms
    return dict(states)
