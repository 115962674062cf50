"""Who and what has labelled an item."""

from typing import Literal, NamedTuple

from annotation.projects.models import Item, SourceType
from annotation.quality.models import Decision
from annotation.work.models import Assignment, Suggestion


class Contribution(NamedTuple):
    part: Literal["final", "answer", "suggestion"]
    source: SourceType
    name: str
    """Empty for a final label from a file. One of the project's runs is `#` and its number."""


def contributions_to(item: Item) -> list[Contribution]:
    """The final label, the answers that count and the suggestions."""
    finals = Decision.objects.filter(item=item).values_list("source", "source_name", "reviewer__name")
    counted = Assignment.objects.counted().filter(item=item.copy_of_id or item.pk)
    answers = counted.order_by("member__name").values_list("member__source", "member__name").distinct()
    suggestions = Suggestion.stored.filter(item=item).order_by("pk")
    return [
        *(Contribution("final", SourceType(source), reviewer or name) for source, name, reviewer in finals),
        *(Contribution("answer", SourceType(source), name) for source, name in answers),
        *(
            Contribution("suggestion", SourceType(source), name or f"#{run}")
            for source, name, run in suggestions.values_list("source", "source_name", "run_number")
        ),
    ]
