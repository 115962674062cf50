"""What the workbench asks of a kind."""

from typing import Protocol


class Analysis(Protocol):
    """A kind's `domain.analysis` module."""
