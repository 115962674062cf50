"""The reply rankers on offer, and their settings."""

from dataclasses import dataclass

from annotation.domain.model_spec import ModelSpec
from annotation.domain.options import option
from annotation.domain.problems import gettext_noop as _


@dataclass(frozen=True)
class LstmEncoderParams:
    epochs: int = option(6, _("Epochs"), help=_("The most that training may take."), low=1, high=1000)
    patience: int = option(
        3, _("Patience"), help=_("Stop after this many epochs with no gain on dev."), low=1, high=1000
    )
    batch_size: int = option(
        32, _("Batch size"), help=_("Small projects and long texts get smaller batches."), low=1, high=1024
    )
    optimiser: str = option("adam", _("Optimiser"), choices=("adam", "adagrad"))
    learning_rate: float = option(0.002, _("Learning rate"), low=1e-6, high=1)
    dropout: float = option(0.1, _("Dropout"), help=_("On the input of every layer."), low=0, high=0.9)
    averaging: bool = option(
        True, _("Weight averaging"), help=_("Keep a moving average of the weights, not the last ones.")
    )
    vector_size: int = option(
        128, _("Word vector size"), help=_("Named word vectors bring their own size."), low=2, high=2000
    )
    encoder_size: int = option(
        64, _("Encoder size"), help=_("Units in each LSTM that reads an utterance."), low=2, high=2000
    )
    ranker_size: int = option(
        128, _("Ranker size"), help=_("Units in each layer that reads the dialogue."), low=2, high=4000
    )
    max_turns: int = option(
        5, _("Turns read"), help=_("The last turns of a context are kept."), low=1, high=200
    )
    max_words: int = option(
        50, _("Words read"), help=_("The first words of an utterance are kept."), low=1, high=1000
    )
    list_size: int = option(
        4,
        _("Candidates per step"),
        help=_("From a longer list, each epoch takes the best candidate and draws the others."),
        low=2,
        high=1000,
    )
    negatives: int = option(
        15,
        _("Borrowed negatives"),
        help=_("Replies to other contexts that a correct reply must also beat."),
        low=0,
        high=255,
    )
    matching: float = option(
        1.0,
        _("Matching loss"),
        help=_("The weight of a side loss that draws neighbouring turns together."),
        low=0,
        high=10,
    )


LSTM_ENCODER = ModelSpec(
    name="lstm-encoder",
    summary=_("Inaba and Takahashi's ranker: LSTMs encode each utterance, and another reads the dialogue."),
    architecture="lstm-encoder.v1",
    trainer="ranking.ml.lstm_encoder",
    params=LstmEncoderParams,
    presets={
        "compact": {},
        "paper": {
            "epochs": 30,
            "optimiser": "adagrad",
            "dropout": 0.5,
            "averaging": False,
            "vector_size": 1000,
            "encoder_size": 1000,
            "ranker_size": 2000,
            "max_turns": 50,
            "max_words": 200,
            "list_size": 1000,
            "negatives": 0,
            "matching": 0.0,
        },
    },
    takes_vectors=True,
)

MODELS: dict[str, ModelSpec] = {spec.name: spec for spec in (LSTM_ENCODER,)}
