"""The NLU models on offer, and their settings."""

from dataclasses import dataclass

from annotation.domain.model_spec import ModelSpec
from annotation.domain.options import option
from annotation.domain.problems import gettext_noop as _


@dataclass(frozen=True)
class AttentionRnnParams:
    epochs: int = option(30, _("Epochs"), help=_("The most that training may take."), low=1, high=1000)
    patience: int = option(
        6, _("Patience"), help=_("Stop after this many epochs with no gain on dev."), low=1, high=1000
    )
    batch_size: int = option(
        64, _("Batch size"), help=_("Small projects and long texts get smaller batches."), low=1, high=1024
    )
    optimiser: str = option("adam", _("Optimiser"), choices=("adam", "adagrad"))
    learning_rate: float = option(0.006, _("Learning rate"), low=1e-6, high=1)
    dropout: float = option(0.5, _("Dropout"), help=_("On the input of every layer."), low=0, high=0.9)
    averaging: bool = option(
        True, _("Weight averaging"), help=_("Keep a moving average of the weights, not the last ones.")
    )
    vector_size: int = option(
        128, _("Word vector size"), help=_("Named word vectors bring their own size."), low=2, high=2000
    )
    hidden_size: int = option(
        128, _("LSTM size"), help=_("Units in each direction of the LSTM."), low=2, high=2000
    )
    attention_size: int = option(
        64, _("Attention size"), help=_("Units in the network that weighs the words."), low=2, high=512
    )
    attention_span: int = option(
        64,
        _("Attention span"),
        help=_("A longer text is read whole, but attends within blocks of this many words."),
        low=2,
        high=256,
    )
    word_dropout: float = option(
        0.1,
        _("Word dropout"),
        help=_("The share of training words shown as unknown."),
        low=0,
        high=0.9,
    )
    label_smoothing: float = option(
        0.1, _("Label smoothing"), help=_("Keeps the intent from growing overconfident."), low=0, high=0.5
    )


ATTENTION_RNN = ModelSpec(
    name="attention-rnn",
    summary=_("Nagai et al.'s model: a BiLSTM with attention predicts the intent and the slots together."),
    architecture="attention-rnn.v1",
    trainer="nlu.ml.attention_rnn",
    params=AttentionRnnParams,
    presets={
        "compact": {},
        # Nagai et al. give no sizes. These are Liu and Lane's, whose model they use.
        "paper": {
            "batch_size": 16,
            "learning_rate": 0.001,
            "dropout": 0.5,
            "averaging": False,
            "vector_size": 128,
            "hidden_size": 128,
            "word_dropout": 0.0,
            "label_smoothing": 0.0,
        },
    },
    takes_vectors=True,
)

MODELS: dict[str, ModelSpec] = {spec.name: spec for spec in (ATTENTION_RNN,)}
