"""The columns of a score by which items are found and sorted."""

from typing import Any, TypedDict

from annotation.core.search import searchable
from annotation.kinds.judgments import Judgments, Verdict
from annotation.kinds.protocol import TaskKind


class FacetColumns(TypedDict):
    terms: str
    disagreement: float | None
    lowest: float | None
    highest: float | None


def facet_columns(kind: TaskKind[Any], judgments: Judgments, verdict: Verdict, rules: Any) -> FacetColumns:
    facets = kind.browsing.facets(judgments, verdict, rules)
    return {
        "terms": "".join(f"\n{name}\t{searchable(words)}" for name, words in facets.terms) + "\n",
        "disagreement": facets.disagreement,
        "lowest": facets.lowest,
        "highest": facets.highest,
    }
