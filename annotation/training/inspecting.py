"""What a set of word vectors knows."""

import json
from collections import Counter

from django.core.files.storage import default_storage
from typing_extensions import TypedDict

from annotation.core.text import as_word
from annotation.core.tokens import words
from annotation.files import word_vectors
from annotation.jobs import storage
from annotation.projects.models import Project
from annotation.training.models import Vectors

MISSING_SHOWN = 30

COVERAGE_ITEMS = 500  # tokenising more would keep the page waiting; the command takes all


class Coverage(TypedDict):
    """The shares of the words in a sample of the items that have a vector."""

    items: int
    of_items: int
    running_words: float | None
    distinct_words: float | None
    missing: list[tuple[str, int]]
    """The commonest words without one, with their counts."""


def known_words(vectors: Vectors) -> set[str]:
    with default_storage.open(f"{vectors.folder}/{word_vectors.WORDS_FILE}") as file:
        return set(json.load(file))


def neighbours(vectors: Vectors, word: str) -> list[tuple[str, float]]:
    with storage.scratch() as folder:
        loaded = word_vectors.Vectors.load(storage.fetch_folder(vectors.folder, folder / "vectors"))
        return loaded.neighbours(as_word(word))


def coverage(vectors: Vectors, project: Project, most_items: int | None = None) -> Coverage:
    """The shares of a project's words that have a vector. With `most_items`, of evenly spaced items."""
    ids = list(project.items.order_by("pk").values_list("pk", flat=True))
    items = project.items.all()
    if most_items and len(ids) > most_items:
        items = items.filter(pk__in=[ids[number * len(ids) // most_items] for number in range(most_items)])
    counts: Counter[str] = Counter()
    for content in items.values_list("content", flat=True).iterator():
        counts.update(word for text in project.kind.texts(content) for word in words(text))
    known = known_words(vectors)
    missing = Counter({word: count for word, count in counts.items() if word not in known})
    return {
        "items": items.count(),
        "of_items": len(ids),
        "running_words": 1 - missing.total() / counts.total() if counts else None,
        "distinct_words": 1 - len(missing) / len(counts) if counts else None,
        "missing": missing.most_common(MISSING_SHOWN),
    }
