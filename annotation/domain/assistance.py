"""What labelling with a model's help asks of a kind."""

from typing import Protocol


class Assistance(Protocol):
    """A kind's `domain.assistance` module."""
