"""The changes by which choices reach the items, and by which items are withdrawn and brought back."""

from collections.abc import Iterator
from typing import TypedDict

from django.db.models import Min

from annotation.changes.operations import UNDO, Operation, Pass, ids, weighed_ids
from annotation.changes.pace import Keys
from annotation.core.batches import BATCH, batched
from annotation.core.personal.choices import HIDING, Choices
from annotation.core.problems import gettext_noop as _
from annotation.db import bulk
from annotation.privacy.models import Choice, Sighting
from annotation.privacy.screening import choices_of, screen_again
from annotation.privacy.verdicts import searched_texts
from annotation.projects.models import Item, Privacy
from annotation.work.withholding import set_withdrawn

PRIVACY = "privacy"
FIELDS = ["key", "form", "sort", "text"]


class Chosen(TypedDict):
    action: str
    """Empty to take the choices back."""
    keys: list[str]
    selected: list[dict[str, str]]
    """The `FIELDS` of those that someone selected by hand, which no table has yet."""


class Choosing(Operation[Chosen]):
    name, caption, lane = "personal-details", _("Applying the choices about personal details"), PRIVACY

    def size(self) -> int:
        keys = self.params["keys"]
        return len(keys) + sum(
            self.project.sightings.filter(key__in=batch).count() for batch in batched(keys)
        )

    def passes(self) -> list[Pass]:
        return [
            Pass(lambda: range(len(self.params["keys"])), self._store),
            Pass(lambda: weighed_ids(self._affected()), self._screen),
        ]

    def _store(self, places: list[int]) -> None:
        project, keys = self.project, {self.params["keys"][at] for at in places}
        earlier = project.choices.filter(key__in=keys)
        firsts = (
            project.sightings.filter(key__in=keys).values("key").annotate(first=Min("pk")).values("first")
        )
        known = [*Sighting.objects.filter(pk__in=firsts).values(*FIELDS), *earlier.values(*FIELDS)]
        details = {each["key"]: each for each in [*known, *self.params["selected"]] if each["key"] in keys}
        earlier.delete()
        if action := self.params["action"]:
            bulk.insert(
                Choice, [{"project_id": project.pk, "action": action, **each} for each in details.values()]
            )

    def _affected(self) -> Iterator[int]:
        choices_of(self.project)  # it is cached from now on, and may take too long for a batch
        hidden: list[tuple[str, str, str]] = []
        for batch in batched(self.params["keys"]):
            yield from self.project.sightings.filter(key__in=batch).values_list("item", flat=True)
            if self.params["action"] in HIDING:
                hidden += self.project.choices.filter(key__in=batch).values_list("form", "sort", "action")
        yield from self._spelling_out(Choices(hidden))

    def _spelling_out(self, choices: Choices) -> Iterator[int]:
        """The items in which a hidden detail may stand with nothing to give it away."""
        kind, last = self.project.kind, 0
        rows = self.stored.order_by("pk").values_list(
            "pk", "key", "group", "meta", "content", "unmasked", named=True
        )
        while choices.hidden and (batch := list(rows.filter(pk__gt=last)[:BATCH])):
            yield from (row.pk for row in batch if choices.may_hide("".join(searched_texts(row, kind))))
            last = batch[-1].pk

    def _screen(self, pks: list[int]) -> int:
        return screen_again(self.project, pks)


class Which(TypedDict):
    items: list[int]


class Withdrawal(Operation[Which]):
    """One that was left out for a detail stays as it is, and so comes back with that detail."""

    name, caption, lane = "withdraw", _("Withdrawing items"), PRIVACY
    undone_by = UNDO
    withdrawn = True

    def size(self) -> int:
        return len(self.params["items"])

    def passes(self) -> list[Pass]:
        return [Pass(self._items, self.apply)]

    def _items(self) -> Keys:
        return weighed_ids(self.params["items"])

    def apply(self, pks: list[int]) -> int:
        moving = list(ids(Item.objects.filter(pk__in=pks).exclude(withdrawn=self.withdrawn)))
        set_withdrawn(self.project, moving, self.withdrawn)
        before, after = {"withdrawn": not self.withdrawn}, {"withdrawn": self.withdrawn}
        self.keep(dict.fromkeys(moving, before), dict.fromkeys(moving, after))
        return len(moving)


class WithdrawalAlone(Withdrawal):
    name = "withdraw-alone"

    def apply(self, pks: list[int]) -> int:
        left_out = Item.objects.filter(pk__in=pks, privacy=Privacy.LEFT_OUT)
        left_out.update(privacy=Privacy.MASKED)  # so that it stays away
        return super().apply(pks)


class Restoring(Withdrawal):
    name, caption = "restore-items", _("Bringing items back")
    withdrawn = False

    def apply(self, pks: list[int]) -> int:
        count = super().apply(pks)
        screen_again(self.project, pks)  # if its detail was left out meanwhile, no one may get it in between
        return count
