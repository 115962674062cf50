"""The columns of a score by which items are found and sorted."""

import re
from typing import Any, TypedDict

from django.db.models import Q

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


def may_have_term(name: str) -> Q:
    """A quick test that spares most rows an exact one. SQLite ignores the name's case."""
    return Q(score__terms__contains=f"\n{name}\t")


def has_term(name: str | None, words: str = "") -> Q:
    """A term with those searchable words within it, under that name or any. Without words, one with none."""
    if not words:
        return Q(score__terms__contains=f"\n{name}\t\n")
    start = "\t" if name is None else f"\n{re.escape(name)}\t"
    # The first test is quick, and spares most rows the second.
    return Q(score__terms__contains=words) & Q(score__terms__regex=f"{start}[^\n]*{re.escape(words)}")
