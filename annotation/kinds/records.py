"""The parts of a record, as the loop names them. It stores them and hands them on, but never looks inside.

Each kind gives them their fields in its `domain.types`.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

Content: TypeAlias = Any
"""What an item shows: its texts, and no label."""
Answer: TypeAlias = Any
"""What one person said, as it is stored. A gold answer and a suggestion have this form too."""
Final: TypeAlias = Any
"""A label that was imported or decided, and that no vote overrides."""
Label: TypeAlias = Any
"""What an item's answers, or its final label, add up to."""
Layout: TypeAlias = Any
"""How one person is shown an item."""
Example: TypeAlias = Any
"""Content and label as one row, to train on or to measure by."""
Row: TypeAlias = Any
"""An example or a content with its id, cut into words for a model."""
Prediction: TypeAlias = Any
"""What a model says about an item."""
Screen: TypeAlias = Any
"""An item as its labelling screen gets it."""
Metrics: TypeAlias = Any
"""What a set of predictions comes to. The loop adds `figures`, which have intervals."""

LabelSet = Mapping[str, Any]
"""The labels that a project names itself, or nothing. Requests share it, so no one may change it."""

Rename = Callable[[Any], Any]
"""Gives an older answer, label, example or prediction the names that its labels have now."""
