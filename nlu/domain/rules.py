"""The settings of an NLU project."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """A majority needs no settings."""
