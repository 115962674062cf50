"""What the predictor, the playground and a downloaded bundle ask of a kind."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from annotation.core import Json
from annotation.kinds.model_spec import ModelSpec
from annotation.kinds.records import Content, Prediction, Rename, Row

UNSURE_BELOW = 0.5
"""A model's own threshold, if it has one: unsure is what is more likely wrong than right."""

NewNames: TypeAlias = Any
"""What a stored model's labels are called now, as JSON that a bundle can carry and only the kind reads."""


class Renaming(Protocol):
    """For a kind whose labels can be renamed after a model has learnt them."""

    def new_names(self, config: Json, current_names: Rename) -> NewNames: ...

    def with_names(self, prediction: Prediction, names: NewNames) -> Prediction: ...


class Inference(Protocol):
    """A kind's `domain.inference` module. The kind also has a `bundle` module and `playground.html`."""

    KIND: str
    MODELS: Mapping[str, ModelSpec]
    EXAMPLE: Json
    """A native record, to warm a model up and to show in the instructions."""
    EXPLAINER: str
    """The `ml` module whose `explain(model, row)` looks inside a model, if the kind has one."""
    RENAMING: Renaming | None
    SURE_OF: str
    """The figure that says whether the part of a prediction which can be `unsure` is right."""

    def content_of(self, record: Json) -> Content:
        """Check a native record, and leave out every label that a model could peek at."""

    def model_input(self, content: Content) -> Row: ...

    def chance(self, prediction: Prediction) -> float | None:
        """That this part is right. None if the prediction lacks it."""

    # The playground

    def compose(self, turns: Sequence[str], training: Iterable[Content]) -> Content:
        """The content to predict for what was said, the newest turn last. It may draw on training items."""

    def show(self, content: Content, prediction: Prediction) -> Json:
        """The context of `playground.html`. Its `turns` come back before the next thing that is said."""

    def bad_case(self, content: Content, prediction: Prediction) -> Json:
        """The native record that lets annotators put this prediction right."""

    def pinned(self, content: Content, prediction: Prediction, is_labelled: bool) -> Json:
        """The native record of this case, with the prediction as its label or with none."""


def with_unsure(inference: Inference, threshold: float | None, prediction: Prediction) -> Prediction:
    """Without a threshold, it stays as the model made it."""
    if threshold is None or (chance := inference.chance(prediction)) is None:
        return prediction
    return prediction | {"unsure": chance < threshold}
