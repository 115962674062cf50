"""Finding the items whose text is most like a sentence."""

from django.conf import settings
from django.db.models import Case, QuerySet, When
from django.db.models.functions import Left

from annotation.core.search import searchable
from annotation.core.text import MAX_NAME
from annotation.meaning.likeness import Spellings, best, with_meaning
from annotation.meaning.vectors import OPENING, opening
from annotation.projects.models import Item, Project

MOST_TEXTS = 200
_CANDIDATES = 500


def similar(project: Project, items: QuerySet[Item], sentence: str) -> QuerySet[Item]:
    """Those of the items that have one of the nearest texts. They can be ordered by `remoteness`."""
    digests = _nearest(project, items, opening(sentence))
    remoteness = Case(*(When(text_digest=each, then=at) for at, each in enumerate(digests)), default=0)
    return items.filter(text_digest__in=digests).alias(remoteness=remoteness)


def _nearest(project: Project, items: QuerySet[Item], sentence: str) -> list[str]:
    # The search text has the id, the group and then the texts, a line each.
    rows = items.values_list("text_digest", "pk", Left("search_text", 2 * MAX_NAME + OPENING))
    firsts = {digest: (pk, lines) for digest, pk, lines in rows}
    if not firsts:
        return []
    digests, sought = list(firsts), searchable(sentence)
    spellings = ["".join(lines.split("\n", 3)[2:3])[:OPENING] for _pk, lines in firsts.values()]
    spelled = Spellings(spellings).likeness(sought)
    pks = {row: firsts[digests[row]][0] for row in best(spelled, _CANDIDATES)}
    contents = dict(Item.stored.filter(pk__in=pks.values()).values_list("pk", "content"))
    if not (near := [row for row, pk in pks.items() if pk in contents]):
        return []
    texts = [opening(project.kind.texts(contents[pks[row]])[0]) for row in near]
    scores = with_meaning(sentence, texts, spelled[near], settings.CACHE)
    scores[[spellings[row] == sought for row in near]] += scores.max()
    return [digests[near[at]] for at in best(scores, MOST_TEXTS)]
