"""Settings of a training that models of both kinds have, each with a default of its own."""

from annotation.core.options import option
from annotation.core.problems import gettext_noop as _


def epochs(default: int) -> int:
    return option(default, _("Epochs"), help=_("The most that training may take."), low=1, high=1000)


def patience(default: int) -> int:
    explained = _("Stop after this many epochs with no gain on dev.")
    return option(default, _("Patience"), help=explained, low=1, high=1000)


def batch_size(default: int, most: int) -> int:
    explained = _("Small projects and long texts get smaller batches.")
    return option(default, _("Batch size"), help=explained, low=1, high=most)


def optimiser(default: str) -> str:
    return option(default, _("Optimiser"), choices=("adam", "adagrad"))


def learning_rate(default: float) -> float:
    return option(default, _("Learning rate"), low=1e-6, high=1)


def dropout(default: float) -> float:
    return option(default, _("Dropout"), help=_("On the input of every layer."), low=0, high=0.9)


def averaging(default: bool) -> bool:
    explained = _("Keep a moving average of the weights, not the last ones.")
    return option(default, _("Weight averaging"), help=explained)


def vector_size(default: int) -> int:
    explained = _("Ignored with built-in or chosen word vectors, which have their own size.")
    return option(default, _("Word vector size"), help=explained, low=2, high=2000)


def general_vectors() -> bool:
    explained = _(
        "Use the built-in vectors of 480,000 words, if the texts are Japanese and no others are chosen."
    )
    return option(True, _("General word vectors"), help=explained)
