"""Making groups of what has no intent yet, splitting one, and merging some."""

from collections.abc import Collection
from itertools import chain, zip_longest
from typing import NotRequired, TypedDict

from django.db import transaction

from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import DEFAULT, GPU, UNFINISHED, Job
from annotation.meaning.groups import default_count, find_groups
from annotation.meaning.words import MOST_WORDS, telling_words
from annotation.projects.models import Project
from annotation.quality.scoring import score
from annotation.training.embedding import vectors_of
from nlu.discovery.models import Group
from nlu.discovery.reading import open_copies, open_items, standing, texts_of

MOST_TEXTS = 50_000
"""The commonest are grouped first. The others wait until what is left is grouped."""
_BACKGROUND = 2000


class Grouping(TypedDict):
    count: int | None
    use_encoder: bool
    split: NotRequired[int]
    """The group that it splits."""


def request_groups(project: Project, count: int | None, use_encoder: bool) -> Job:
    if not open_items(project).exists():
        raise Problem("Every training item has an intent, so there is nothing to group.")
    return _start(project, {"count": count, "use_encoder": use_encoder}, GPU if use_encoder else DEFAULT)


def request_split(project: Project, pk: int, count: int) -> Job:
    """The encoder's vectors are kept from the grouping, so it need not wait behind a training."""
    if not (found := next((each for each in standing(project) if each.group.pk == pk), None)):
        raise gone()
    if len(found.copies) < 2:
        raise Problem("A group of one text cannot be split.")
    return _start(project, {"count": count, "use_encoder": bool(found.group.encoder), "split": pk}, DEFAULT)


@transaction.atomic
def merge(project: Project, pks: Collection[int]) -> Group:
    """Into the one that comes first."""
    if len(set(pks)) < 2:
        raise Problem("Tick two or more groups to merge them.")
    _lock_while_idle(project)
    groups = list(project.groups.filter(pk__in=pks).order_by("-made_by", "pk"))
    if len(groups) < len(set(pks)):
        raise gone()
    first, *others = groups
    words = filter(None, chain.from_iterable(zip_longest(*(group.words for group in groups))))
    first.words, first.was_named = list(dict.fromkeys(words))[:MOST_WORDS], False
    places = {each: at / len(group.digests) for group in groups for at, each in enumerate(group.digests)}
    first.digests = sorted(places, key=places.__getitem__)
    for other in others:
        other.delete()
    first.save()
    return first


def gone() -> Problem:
    return Problem("This group has been named, split, merged or made again meanwhile.")


@transaction.atomic
def _start(project: Project, grouping: Grouping, queue: str) -> Job:
    _lock_while_idle(project)
    GROUP_TASK.jobs(project).delete()
    return GROUP_TASK.start(project, grouping, queue=queue)


def _lock_while_idle(project: Project) -> None:
    project.lock()
    if GROUP_TASK.jobs(project).filter(state__in=UNFINISHED).exists():
        raise Problem("The groups are being made. Wait for that, or cancel it.")


def make_groups(job: Job, grouping: Grouping, progress: Progress) -> dict[str, int]:
    project = job.project
    score(project)
    copies, replaced = open_copies(project), project.groups.all()
    if "split" in grouping:
        replaced = replaced.filter(pk=grouping["split"])
        digests = [each for group in replaced for each in group.digests if each in copies]
    else:
        digests = sorted(copies, key=lambda each: -len(copies[each]))[:MOST_TEXTS]
    others = sorted(copies.keys() - set(digests))[:_BACKGROUND]
    read = texts_of(copies[each][0] for each in digests + others)
    texts, background = ([read.get(copies[each][0], "") for each in part] for part in (digests, others))

    vectors, encoder = vectors_of(texts, progress, grouping["use_encoder"])
    progress.begin(_("Grouping the texts"))
    groups = find_groups(vectors, grouping["count"] or default_count(len(texts)))
    groups.sort(key=lambda rows: -sum(len(copies[digests[row]]) for row in rows))
    words = telling_words([[texts[row] for row in rows] for rows in groups], background)
    progress.report()  # the last moment to cancel
    with transaction.atomic():
        project.lock()
        replaced.delete()
        Group.objects.bulk_create(
            Group(
                project=project,
                digests=[digests[row] for row in rows],
                words=own,
                made_by=job.pk,
                encoder=encoder,
            )
            for rows, own in zip(groups, words, strict=True)
        )
    return {"groups": len(groups)}


GROUP_TASK = Task("group-utterances", DEFAULT, make_groups)
