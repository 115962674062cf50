"""Adding, listing and removing phrases, in batches short enough to hold up no annotator."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import TypedDict

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.core.batches import batched
from annotation.core.problems import Problem, storable
from annotation.core.splits import TRAIN
from annotation.core.text import MAX_NAME
from annotation.datasets.spellings import fold
from annotation.db import bulk
from annotation.files.sheets import write_csv
from annotation.privacy.screening import choices_of
from annotation.projects.models import Project
from nlu import labels
from nlu.dictionaries.reading import Listed, check_count
from nlu.domain.dictionary import ANY_SLOT, key_of
from nlu.formats.names import SLOTS, forget_labels, labels_of
from nlu.models import Dictionary, Entry, Slot

FROM_TRAIN = "train"
BATCH = 5000
MOST_NEW_SLOTS = 500
ABANDONED_AFTER = timedelta(hours=1)


class Summary(TypedDict):
    id: int
    name: str
    phrases: int
    slots: dict[str, int]
    """The phrases of each."""


class Added(Summary):
    new_slots: list[str]
    other_values: list[str]
    """Phrases that are listed again with another value. The first one stands."""


def dictionaries(project: Project) -> QuerySet[Dictionary]:
    return project.dictionaries.filter(is_whole=True)


def entries(among: QuerySet[Dictionary] | Sequence[int]) -> QuerySet[Entry]:
    is_at_hand = Q(item__withdrawn=False, item__split=TRAIN, item__unmasked__isnull=True)
    return Entry.objects.filter(Q(item=None) | is_at_hand, dictionary__in=among)


def present_name(project: Project) -> Callable[[str], str]:
    """Gives the name that an entry's slot has now."""
    rename = labels.current_names(project)
    return lambda slot: rename({"slots": [{"label": slot}]})["slots"][0]["label"]


def add(project: Project, name: str, phrases: Sequence[Listed], replace: bool = False) -> Added:
    """Slots that the project lacks are added. With `replace`, the earlier dictionaries of that name go."""
    name, is_from_train = storable(name)[-MAX_NAME:], bool(phrases[0].item)
    meant = _slots_meant(project, phrases)
    kept: dict[tuple[str, str], Listed] = {}
    clashes = []
    for each in phrases:
        first = kept.setdefault(place := (meant[each.slot], key_of(each.phrase)), each)
        if each.value and not first.value:
            kept[place] = each
        elif each.value and each.value != first.value:
            clashes.append(each.phrase)
    same_name = dictionaries(project).filter(name=name, is_from_train=is_from_train)
    replaced = list(same_name if replace or is_from_train else ())
    staying = dictionaries(project).exclude(pk__in=[each.pk for each in replaced])
    check_count(len(kept) + Entry.objects.filter(dictionary__in=staying).count())

    longest = max(len(key) for _, key in kept)
    dictionary = project.dictionaries.create(name=name, is_from_train=is_from_train, longest=longest)
    for batch in batched(kept.items(), BATCH):
        rows = [
            {"dictionary_id": dictionary.pk, "slot": slot, "key": key, "phrase": phrase}
            | {"value": value, "item_id": item}
            for (slot, key), (_, phrase, value, item, _) in batch
        ]
        with transaction.atomic():
            bulk.insert(Entry, rows)
    slots = Counter(slot for slot, _ in kept)
    with transaction.atomic():
        project.lock()
        had = labels.label_set(project)["slots"]
        new = [slot for slot in map(present_name(project), slots) if slot not in had and slot != ANY_SLOT]
        labels.add_labels(project, Slot, dict.fromkeys(new, ""))
        project.dictionaries.filter(pk__in=[each.pk for each in replaced]).update(is_whole=False)
        brought = {*new, *(slot for each in replaced for slot in each.new_slots if slot in slots)}
        project.dictionaries.filter(pk=dictionary.pk).update(is_whole=True, new_slots=sorted(brought))
    abandoned = project.dictionaries.filter(is_whole=False, created_at__lt=timezone.now() - ABANDONED_AFTER)
    for each_one in {*replaced, *abandoned}:
        _delete(each_one)
    return Added(
        id=dictionary.pk, name=name, phrases=len(kept), slots=dict(slots), new_slots=new, other_values=clashes
    )


def _slots_meant(project: Project, phrases: Sequence[Listed]) -> dict[str, str]:
    """For each name in a file, the project's slot: Station and ｓｔａｔｉｏｎ are one, as in an import."""
    had = sorted(name for sort, name in labels_of(project, with_former=True) if sort == SLOTS)
    named = [slot for slot, _ in Counter(each.slot for each in phrases).most_common()]
    first = {fold(slot): slot for slot in reversed([*had, *named])}
    present, exact = present_name(project), {ANY_SLOT, *had}
    meant = {slot: present(slot if slot in exact else first[fold(slot)]) for slot in named}
    if len(set(meant.values()) - exact) > MOST_NEW_SLOTS:
        raise Problem("It would add more than {limit} slots. Is a column mistaken?", limit=MOST_NEW_SLOTS)
    return meant


def remove(dictionary: Dictionary, by: User | None) -> None:
    """The models that were trained with it keep their copy."""
    if dictionaries(dictionary.project).filter(pk=dictionary.pk).update(is_whole=False):
        log_action(by, Action.DELETE, dictionary.project, dictionary.name)
        _delete(dictionary)


def _delete(dictionary: Dictionary) -> None:
    for batch in batched(list(dictionary.entries.values_list("pk", flat=True))):
        Entry.objects.filter(pk__in=batch).delete()
    dictionary.delete()
    forget_labels(dictionary.project, [(SLOTS, slot) for slot in dictionary.new_slots])


def with_sizes(project: Project) -> list[tuple[Dictionary, Counter[str]]]:
    """Newest first, each with the number of phrases of each of its slots."""
    found: dict[int, tuple[Dictionary, Counter[str]]] = {
        each.pk: (each, Counter()) for each in dictionaries(project)
    }
    present = present_name(project)
    for pk, slot, count in entries(list(found)).values_list("dictionary", "slot").annotate(Count("pk")):
        found[pk][1][present(slot)] += count
    return list(found.values())


def summaries(project: Project) -> list[Summary]:
    return [
        {"id": each.pk, "name": each.name, "phrases": sizes.total(), "slots": dict(sizes)}
        for each, sizes in with_sizes(project)
    ]


def search(project: Project, words: str = "", dictionary: int | None = None) -> QuerySet[Entry]:
    among = dictionaries(project).filter(pk=dictionary) if dictionary else dictionaries(project)
    found = entries(among).order_by("-dictionary_id", "pk")
    if words := words.strip():
        return found.filter(Q(key__contains=key_of(words)) | Q(value__icontains=words))
    return found


def shown(project: Project, found: Sequence[Entry]) -> list[Entry]:
    """Under the slots' present names, with masked details hidden. They are not to be saved."""
    present, mask = present_name(project), choices_of(project).mask
    for entry in found:
        entry.slot, entry.phrase, entry.value = present(entry.slot), mask(entry.phrase), mask(entry.value)
    return list(found)


def as_csv(dictionary: Dictionary, by: User | None) -> Iterator[bytes]:
    """A table that can be added again."""
    project = dictionary.project
    log_action(by, Action.EXPORT, project, dictionary.name)
    found = shown(project, list(search(project, dictionary=dictionary.pk)))
    return write_csv([["slot", "phrase", "value"], *([each.slot, each.phrase, each.value] for each in found)])
