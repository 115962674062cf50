"""Keeping how sure a model was of each item, so that the list can put the least sure first."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.db import transaction

from annotation.core.batches import batched
from annotation.db.bulk import insert
from annotation.kinds.records import Prediction
from annotation.projects.models import Item, Project
from annotation.quality.models import Confidence


def store_confidences(project: Project, predictions: Mapping[int, Prediction]) -> None:
    """By item. A model that gives no confidence leaves the earlier ones."""
    for batch in batched([pk for pk, each in predictions.items() if "confidence" in each]):
        with still_stored(project, batch) as pks:
            rows = [{"item_id": pk, "value": predictions[pk]["confidence"]} for pk in pks]
            insert(Confidence, rows, replace=True)


@contextmanager
def still_stored(project: Project, pks: Sequence[int]) -> Iterator[list[int]]:
    """Under the lock, since an import may have been undone while the model worked."""
    with transaction.atomic():
        project.lock()
        yield list(Item.stored.filter(pk__in=pks).values_list("pk", flat=True))
