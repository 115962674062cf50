"""The types of replies that need no serializer. They only describe, so a request pays nothing for them.

A part that a service makes keeps the service's `TypedDict`, which must be that of `typing_extensions`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from drf_spectacular.utils import extend_schema_field
from pydantic import BaseModel, ConfigDict, RootModel
from rest_framework import serializers

F = TypeVar("F", bound=Callable[..., Any])


class Reply(BaseModel):
    """A field with a default may be absent."""

    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class OfKind(RootModel[dict[str, Any]]):
    """An object whose fields are those of the project's kind of task."""


class Values(RootModel[dict[str, bool | int | float | str | None]]):
    """Settings or parameters, by name."""


def returns(hint: Any) -> Callable[[F], F]:
    """Give a serializer's method this type in the schema."""
    return extend_schema_field(hint)


def typed(hint: Any, **details: Any) -> serializers.Field:
    """A serializer's field that passes stored JSON on, and has this type in the schema."""
    return returns(hint)(type("Typed", (serializers.ReadOnlyField,), {}))(**details)
