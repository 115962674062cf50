"""The texts without a label that a model may learn from."""

from collections.abc import Iterator
from itertools import islice

from django.db.models.functions import Length

from annotation.core.splits import TRAIN
from annotation.kinds.records import Row
from annotation.projects.models import Privacy, Project

MOST_TEXTS, LONGEST = 10_000, 1000


def unlabelled_rows(project: Project, labelled: set[str]) -> Iterator[Row]:
    """A random part of train, each text once. `labelled` has the digests of the texts that have a label.

    No text that dev or test has is among them, and none that waits for a choice about a personal detail.
    """
    if any(spec.takes_unlabelled for spec in project.kind.models.values()):
        yield from islice(_distinct(project, labelled), MOST_TEXTS)


def _distinct(project: Project, labelled: set[str]) -> Iterator[Row]:
    taken = labelled | set(project.items.exclude(split=TRAIN).values_list("text_digest", flat=True))
    items = project.items.filter(split=TRAIN).exclude(privacy=Privacy.SUSPECT)
    short = items.alias(size=Length("search_text")).filter(size__lte=LONGEST)
    for digest, content in short.order_by("text_digest").values_list("text_digest", "content").iterator():
        if digest not in taken:
            taken.add(digest)
            yield {"id": digest, **project.kind.inference.model_input(content)}
