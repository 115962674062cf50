"""Bringing items in line with the choices: when they are imported, and when a choice changes."""

from collections.abc import Mapping
from copy import copy
from functools import lru_cache
from operator import attrgetter

from django.db.models import Count, Max

from annotation.core import Json
from annotation.core.personal.choices import Choices
from annotation.core.splits import digest
from annotation.db import bulk
from annotation.privacy.models import Choice, Sighting
from annotation.privacy.pseudonyms import aliases_of, veil_chats
from annotation.privacy.verdicts import Screened
from annotation.projects.models import Item, Privacy, Project
from annotation.work import seats
from annotation.work.models import Assignment, SeatState
from annotation.work.withholding import set_withdrawn

_COLUMNS = ["content", "unmasked", "masked_as", "search_text", "privacy", "withdrawn"]


class _Outdated(Exception):
    """Newer choices must not be cached under an older state, which comes back if they are taken back."""


def choices_of(project: Project) -> Choices:
    made = Choice.objects.filter(project=project.pk).aggregate(Count("pk"), Max("made_at"))
    try:
        return _choices(project.pk, *made.values()) if any(made.values()) else Choices()
    except _Outdated:
        return choices_of(project)


@lru_cache(maxsize=8)
def _choices(project_id: int, *state: object) -> Choices:
    made = list(Choice.objects.filter(project=project_id).values_list("form", "sort", "action", "made_at"))
    if (len(made), max((row[3] for row in made), default=None)) != state:
        raise _Outdated
    return Choices(row[:3] for row in made)


def screen(project: Project, items: Mapping[int, Item]) -> None:
    """For stored items that have no sightings. The caller holds the project's lock."""
    choices, kind = choices_of(project), project.kind
    screened = {pk: Screened(item, kind, choices) for pk, item in items.items()}
    screened = {
        pk: each for pk, each in screened.items() if each.details or items[pk].privacy != Privacy.CLEAN
    }
    aliases = aliases_of(project, {name for each in screened.values() for name in each.names.values()})
    rows: list[Json] = []
    for pk, each in screened.items():
        each.apply(items[pk], aliases)
        items[pk].index(kind.texts(items[pk].content))
        rows.append({"id": pk} | {name: getattr(items[pk], name) for name in _COLUMNS})
    bulk.update(Item, rows)
    sightings = [
        {
            "project_id": project.pk,
            "item_id": pk,
            "key": digest(form),
            "form": form,
            "sort": sort,
            "text": text,
        }
        for pk, each in screened.items()
        for form, (sort, text) in each.details.items()
    ]
    bulk.insert(Sighting, sightings)
    veil_chats(project, items.values(), choices)


def screen_again(project: Project, pks: list[int]) -> int:
    """For one batch, under the project's lock. Gives the number of items that changed."""
    items = Item.stored.in_bulk(pks)
    before = {pk: copy(item) for pk, item in items.items()}
    bulk.delete(Sighting.objects.filter(item__in=pks))
    screen(project, items)

    def changed_in(*columns: str) -> list[int]:
        values = attrgetter(*columns)
        return [pk for pk, item in items.items() if values(item) != values(before[pk])]

    if held := [pk for pk in changed_in("privacy") if items[pk].privacy == Privacy.SUSPECT]:
        leases = Assignment.objects.filter(item__in=held, state=SeatState.LEASED)
        seats.release(project, leases, SeatState.EXPIRED)
    seats.reconcile(project, changed_in("privacy"))  # open seats know whether they are held back
    for withdrawn in (True, False):
        if moved := [pk for pk in changed_in("withdrawn") if items[pk].withdrawn == withdrawn]:
            set_withdrawn(project, moved, withdrawn)
    return len(changed_in(*_COLUMNS))
