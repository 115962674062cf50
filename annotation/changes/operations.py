"""An operation is a kind of change. Subclass `Operation` in any module that lies directly in an app."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from django.db.models import Count, QuerySet
from django.db.models.functions import Length

from annotation.celery import app
from annotation.changes.models import Change, Kept
from annotation.changes.pace import Keys
from annotation.core import Json
from annotation.core.batches import batched
from annotation.db.bulk import insert
from annotation.projects.models import Item, Project

Params = TypeVar("Params")
Parts = Mapping[str, Any]

UNDO = "undo"
"""The operation that puts back what a change has kept."""

_LETTERS_PER_SEAT = 100
_DECLARED: dict[str, type["Operation"]] = {}


class Pass(NamedTuple):
    """One walk over some keys, usually the ids of items, from the lowest to the highest."""

    keys: Callable[[], Keys]
    """Runs without the lock, so it may read for long. Whoever goes on after a kill runs it again."""
    apply: Callable[[list[int]], int | None]
    """Runs under the lock, once for each key, and gives the number of those that it changed."""


class Operation(Generic[Params]):
    """`params` is a `TypedDict`, stored as it is. `project` is read again under each batch's lock."""

    name: ClassVar[str]
    """Stored in each change, and shown by the API."""
    caption: ClassVar[str]
    lane: ClassVar[str]
    """The changes of one lane are made in order. Those of different lanes must not depend on their order."""
    undone_by: ClassVar[str] = ""
    """The name of the operation that takes it back, if one can."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" in vars(cls):  # a base for others has none
            _DECLARED[cls.name] = cls

    def __init__(self, change: Change, project: Project) -> None:
        self.change, self.project = change, project
        self.params: Params = change.params

    def size(self) -> int:
        """About how many items it will visit."""
        return self.stored.count()

    def passes(self) -> Sequence[Pass]:
        raise NotImplementedError

    def retreat(self) -> Sequence[Pass]:
        """The passes that follow instead, once a batch has raised a `Problem`."""
        return []

    def catch_up(self, pks: list[int]) -> None:
        """While it is under way, these items took answers over from one that it may not have reached."""

    @property
    def stored(self) -> QuerySet[Item]:
        """A withdrawn item may come back, and an import's hidden ones may appear."""
        return Item.stored.filter(project=self.project)

    def keep(self, before: Mapping[int, Parts], after: Mapping[int, Parts] | None = None) -> None:
        """Note what this batch replaces, and with what, by item id. An undo needs the earliest `before`."""
        new: dict[int, Json] = {
            pk: {"before": old, "after": after[pk] if after else None} for pk, old in before.items()
        }
        for kept in self.change.kept.filter(item__in=list(new)):
            row = new.pop(kept.item_id)
            kept.before = row["before"] | kept.before
            kept.after = row["after"] and (kept.after or {}) | row["after"]
            kept.save()
        insert(Kept, [{"change_id": self.change.pk, "item_id": pk, **row} for pk, row in new.items()])


def ids(items: QuerySet[Item]) -> QuerySet[Item, int]:
    return items.values_list("pk", flat=True)


def weighed(items: QuerySet[Item]) -> dict[int, int]:
    """A gold item with everyone's answer, or a long dialogue, may lie among thousands of light items."""
    seats = dict(items.values_list("pk").annotate(Count("assignments")))
    sizes = items.values_list("pk", Length("search_text"))
    return {pk: 1 + seats.get(pk, 0) + size // _LETTERS_PER_SEAT for pk, size in sizes}


def weighed_ids(pks: Iterable[int]) -> dict[int, int]:
    batches = (weighed(Item.stored.filter(pk__in=batch)) for batch in batched(set(pks)))
    return {pk: weight for batch in batches for pk, weight in batch.items()}


def operation_named(name: str) -> type[Operation]:
    if name not in _DECLARED:
        app.loader.import_default_modules()  # a command loads only what it needs itself
    return _DECLARED[name]


def operation_of(change: Change) -> type[Operation]:
    return operation_named(change.operation)
