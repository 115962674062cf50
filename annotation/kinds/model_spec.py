"""What the web process knows about a model without loading torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from annotation.core.options import parse_options
from annotation.core.problems import Problem

DEFAULT_PRESET = "compact"


@dataclass(frozen=True)
class Arm:
    """One of the methods that a paper compares."""

    name: str
    model: str
    takes_vectors: bool = False
    needs_vectors: bool = False
    """If the study was given none and its texts are not Japanese, they are trained on the training text."""
    changes: Mapping[str, object] = field(default_factory=dict)
    """The parameters that make it this method, whatever the study's are."""


@dataclass(frozen=True)
class ModelSpec:
    name: str
    summary: str
    architecture: str
    """The versioned name that a stored model carries, such as `lstm-encoder.v1`."""
    trainer: str
    """The module that trains it and predicts with it. Only the child process imports it."""
    params: type
    """A dataclass of options. Its defaults are the `compact` preset."""
    presets: Mapping[str, Mapping[str, object]]
    takes_vectors: bool = False
    takes_corpus: bool = False
    takes_unlabelled: bool = False
    learns: bool = True
    """False for one that is only a line to measure others against, such as a random order."""

    def resolve(self, preset: str, changes: Mapping[str, object]) -> Any:
        """The parameters of a preset, with `changes` on top."""
        if preset not in self.presets:
            raise Problem(
                "{model} has no preset “{preset}”. It has: {presets}.",
                model=self.name,
                preset=preset,
                presets=", ".join(self.presets),
            )
        return parse_options(self.params, {**self.presets[preset], **changes})
