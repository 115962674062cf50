"""The texts without a label that a model may learn from."""

from collections.abc import Iterator
from itertools import islice

from django.db.models.functions import Length

from annotation.core.splits import TRAIN, group_of_text
from annotation.kinds.records import Row
from annotation.projects.models import Privacy, Project

MOST_TEXTS, LONGEST = 10_000, 1000


def unlabelled_rows(project: Project, labelled: set[str]) -> Iterator[Row]:
    """A random part of train, each text once. `labelled` has the digests of the texts that have a label.

    No text that dev or test has, in any width or case, is among them, and none that waits for a choice about
    a personal detail.
    """
    if any(spec.takes_unlabelled for spec in project.kind.models.values()):
        yield from islice(_distinct(project, labelled), MOST_TEXTS)


def _distinct(project: Project, labelled: set[str]) -> Iterator[Row]:
    kind, taken = project.kind, set(labelled)
    held_out = project.items.exclude(split=TRAIN).values_list("content", flat=True)
    reserved = {group_of_text(kind.default_group(content)) for content in held_out.iterator()}
    items = project.items.filter(split=TRAIN).exclude(privacy=Privacy.SUSPECT)
    short = items.alias(size=Length("search_text")).filter(size__lte=LONGEST)
    for digest, content in short.order_by("text_digest").values_list("text_digest", "content").iterator():
        if digest not in taken and group_of_text(kind.default_group(content)) not in reserved:
            taken.add(digest)
            yield {"id": digest, **kind.inference.model_input(content)}
