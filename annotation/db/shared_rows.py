from collections.abc import Iterable
from typing import Any

from django.db import models


class SharedRow(models.Model):
    """Several requests may change it at once, so none can write back the fields that it has only read."""

    class Meta:
        abstract = True

    def save(self, *, update_fields: Iterable[str] | None = None, **options: Any) -> None:
        if update_fields is None and not self._state.adding:
            raise TypeError(f"Name the fields of this {type(self).__name__} that have changed.")
        super().save(update_fields=update_fields, **options)
