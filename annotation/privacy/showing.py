"""What is stored with its details, as a run's rows and a record's names are, is masked as it is read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from annotation.core import Json
from annotation.core.batches import batched
from annotation.core.personal.choices import Choices
from annotation.core.personal.record_names import names_in, names_scored, renamed, rescored
from annotation.files.made_ids import has_hash
from annotation.kinds.records import Example, Prediction, Row
from annotation.privacy.pseudonyms import aliases_of
from annotation.privacy.screening import choices_of
from annotation.projects.models import Item, Project

_DIGEST = re.compile("[0-9a-f]{24}")  # the id of a record that had none
_REMEMBERED = 50_000


class Veil:
    def __init__(self, project: Project) -> None:
        self.project, self.choices = project, choices_of(project)
        self._alias = lru_cache(maxsize=_REMEMBERED)(self._find_alias)

    def ids(self, keys: Sequence[str]) -> list[str]:
        if not self.choices.hidden:
            return list(keys)
        hashed = {key for key in keys if has_hash(key) or _DIGEST.fullmatch(key)}
        for batch in batched(list(hashed)):  # its item knows whether the text is masked, unless that is gone
            items = Item.stored.filter(project=self.project, key__in=batch).values_list("key", "masked_as")
            hashed -= {key for key, masked_as in items if "id" not in (masked_as or ())}
        aliases = aliases_of(self.project, hashed | {key for key in keys if self.choices.mask(key) != key})
        return [aliases.get(key, key) for key in keys]

    def id(self, key: str) -> str:
        return self.ids([key])[0]

    def record(self, record: Json) -> Json:
        """With pseudonyms for those of its candidates and annotators whose names have a hidden detail."""
        aliases = self._aliases(names_in(record))
        return renamed(record, aliases) if aliases else record

    def texts(self, row: Row) -> Row:
        """For figures: its id and its words stay as they were."""
        return _masked(row, self.choices) if self.choices.hidden else row

    def example(self, row: Example) -> Example:
        shown = self.texts(row)
        tokenised = self.project.kind.inference.model_input(shown) if shown != row else {}
        if self.choices.hidden and (group := row.get("group")):  # a hash of a text, or of a name
            shown = shown | {"group": aliases_of(self.project, [group])[group]}
        return self.record(shown | tokenised) | {"id": self.id(row["id"])}

    def prediction(self, row: Prediction) -> Prediction:
        return rescored(self.texts(row), self._aliases(names_scored(row))) | {"id": self.id(row["id"])}

    def _aliases(self, names: Iterable[str]) -> dict[str, str]:
        return {name: alias for name in names if (alias := self._alias(name))} if self.choices.hidden else {}

    def _find_alias(self, name: str) -> str | None:
        return aliases_of(self.project, [name])[name] if self.choices.mask(name) != name else None


def veiled(project: Project, records: Iterable[Json]) -> Iterator[Json]:
    """By the choices as they stand when the first record has come."""
    veil = None
    for record in records:
        veil = veil or Veil(project)
        yield veil.record(record)


def _masked(value: Any, choices: Choices) -> Any:
    if isinstance(value, dict):
        return {
            name: choices.mask(inner)
            if name in ("text", "value") and isinstance(inner, str)
            else _masked(inner, choices)
            for name, inner in value.items()
        }
    return [_masked(inner, choices) for inner in value] if isinstance(value, list) else value
