"""Trying a model out, and turning its mistakes into work for the annotators."""

from collections.abc import Iterator, Sequence

from django.db.models import Q

from annotation.core.problems import Problem
from annotation.core.search import searchable
from annotation.core.splits import TRAIN
from annotation.core.text import normalise
from annotation.datasets.importing import add_records
from annotation.inference import client
from annotation.inference.loaded import read_record
from annotation.kinds.records import Content, Prediction
from annotation.projects.models import Item, Project
from annotation.training.models import Run

POOL_ITEMS = 2000
SEARCHED_LENGTH = 200


def try_out(run: Run, turns: Sequence[str]) -> tuple[Content, Prediction]:
    """The content that the turns make, and the run's prediction for it."""
    content = run.project.kind.inference.compose(turns, _pool(run.project))
    return content, client.predict(run, content, explain=True)


def _pool(project: Project) -> Iterator[Content]:
    """Training items alone, since what is drawn from them may become a training item itself."""
    newest = project.items.filter(split=TRAIN).order_by("-pk")[:POOL_ITEMS]
    yield from newest.values_list("content", flat=True)


def send_to_annotators(project: Project, record: object) -> tuple[Item, bool]:
    """The training item for a native record, without its labels, and whether it is new."""
    content = read_record(record, project.kind.inference)
    del content["id"]
    if known := _find(project, content):
        return known, False
    add_records(project, [content | {"meta": {"source": "playground"}}], TRAIN)
    added = _find(project, content)
    assert added
    return added, True


def _find(project: Project, content: Content) -> Item | None:
    """The same item in train. Raises if dev or test holds the text, even withdrawn or masked."""
    kind = project.kind

    def marks(of: Content) -> set[tuple[str, ...]]:
        return {tuple(map(normalise, each)) for each in [[kind.default_group(of)], *kind.passages(of)]}

    own, same = marks(content), None
    line = "\n" + searchable(kind.texts(content)[0])[:SEARCHED_LENGTH]
    likely = Q(search_text__contains=line) | Q(unmasked__isnull=False)  # whose original cannot be searched
    for item in Item.stored.filter(likely, project=project).iterator():
        versions = [each for each in (item.content, item.unmasked) if each]
        if item.split != TRAIN and any(own & marks(each) for each in versions):
            raise Problem(
                "This is already in the {split} item “{id}”. Training on it would flatter the scores.",
                split=item.split,
                id=item.envelope["id"],
            )
        if kind.identity(content) in map(kind.identity, versions):
            same = same or item
    return same
