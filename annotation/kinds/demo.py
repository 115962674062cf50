"""A synthetic project that `serve --demo` makes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from annotation.core import Json

Project = TypeVar("Project")


@dataclass(frozen=True)
class Demo(Generic[Project]):
    slug: str
    name: str
    guideline: str
    records: Callable[[], list[Json]]
    set_up: Callable[[Project], None] | None = None
    """Called before the records are added."""
    is_trained: bool = False
    """Whether a first training is queued."""
