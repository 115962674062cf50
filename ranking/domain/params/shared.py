"""Settings that several rankers have, each with a default of its own."""

from annotation.domain.options import option
from annotation.domain.problems import gettext_noop as _


def epochs(default: int) -> int:
    return option(default, _("Epochs"), help=_("The most that training may take."), low=1, high=1000)


def patience(default: int) -> int:
    explained = _("Stop after this many epochs with no gain on dev.")
    return option(default, _("Patience"), help=explained, low=1, high=1000)


def batch_size(default: int) -> int:
    explained = _("Small projects and long texts get smaller batches.")
    return option(default, _("Batch size"), help=explained, low=1, high=4096)


def optimiser(default: str) -> str:
    return option(default, _("Optimiser"), choices=("adam", "adagrad"))


def learning_rate(default: float) -> float:
    return option(default, _("Learning rate"), low=1e-6, high=1)


def dropout(default: float) -> float:
    return option(default, _("Dropout"), help=_("On the input of every layer."), low=0, high=0.9)


def averaging(default: bool) -> bool:
    explained = _("Keep a moving average of the weights, not the last ones.")
    return option(default, _("Weight averaging"), help=explained)


def max_turns(default: int) -> int:
    return option(default, _("Turns read"), help=_("The last turns of a context are kept."), low=1, high=200)


def max_words(default: int) -> int:
    explained = _("The first words of an utterance are kept.")
    return option(default, _("Words read"), help=explained, low=1, high=1000)


def list_size(default: int) -> int:
    explained = _("From a longer list, each epoch takes the best candidate and draws the others.")
    return option(default, _("Candidates per step"), help=explained, low=2, high=1000)


def negatives(default: int) -> int:
    explained = _("Replies to other contexts that a correct reply must also beat.")
    return option(default, _("Borrowed negatives"), help=explained, low=0, high=255)
