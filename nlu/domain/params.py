"""The NLU models on offer, and their settings."""

from dataclasses import dataclass

from annotation.core.options import option
from annotation.core.problems import gettext_noop as _
from annotation.kinds import loop_options
from annotation.kinds.encoders import encoder_option
from annotation.kinds.model_spec import ModelSpec


def _batch_size(default: int) -> int:
    return loop_options.batch_size(default, most=1024)


def _hidden_size() -> int:
    return option(128, _("LSTM size"), help=_("Units in each direction of the LSTM."), low=2, high=2000)


def _word_dropout() -> float:
    advice = _("The share of training words shown as unknown.")
    return option(0.1, _("Word dropout"), help=advice, low=0, high=0.9)


def _label_smoothing() -> float:
    advice = _("Keeps the intent from growing overconfident.")
    return option(0.1, _("Label smoothing"), help=advice, low=0, high=0.5)


class _Scheduled:
    """Not on the form: a learning rate that falls to zero does the work of weight averaging."""

    optimiser = "adam"
    averaging = False


@dataclass(frozen=True)
class FastParams(_Scheduled):
    epochs: int = loop_options.epochs(12)
    patience: int = loop_options.patience(8)
    batch_size: int = _batch_size(64)
    learning_rate: float = loop_options.learning_rate(0.006)
    dropout: float = loop_options.dropout(0.4)
    vector_size: int = option(
        128, _("Embedding size"), help=_("Named word vectors are mapped to this size."), low=2, high=2000
    )
    hidden_size: int = _hidden_size()
    word_dropout: float = _word_dropout()
    feature_dropout: float = option(
        0.35,
        _("Feature dropout"),
        help=_("The share of a word's features hidden in training."),
        low=0,
        high=0.9,
    )
    label_smoothing: float = _label_smoothing()
    adversary: float = option(
        0.15,
        _("Adversarial noise"),
        help=_("How far training pushes the embeddings the wrong way. Zero halves the time."),
        low=0,
        high=1,
    )


@dataclass(frozen=True)
class AccurateParams(_Scheduled):
    encoder: str = encoder_option()
    epochs: int = loop_options.epochs(4)
    patience: int = loop_options.patience(4)
    batch_size: int = _batch_size(32)
    learning_rate: float = option(
        0.0,
        _("Learning rate"),
        help=_("The encoder's learning rate. At 0, one is chosen to suit its size."),
        low=0,
        high=1,
    )
    head_learning_rate: float = option(
        0.003, _("Learning rate of the new layers"), help=_("Those above the encoder."), low=1e-6, high=1
    )
    dropout: float = loop_options.dropout(0.2)
    label_smoothing: float = _label_smoothing()
    fast_epochs: int = option(
        FastParams.epochs,
        _("Epochs of fast"),
        help=_("The fast model is trained first, and has half of the vote."),
        low=1,
        high=1000,
    )


@dataclass(frozen=True)
class AttentionRnnParams:
    epochs: int = loop_options.epochs(30)
    patience: int = loop_options.patience(6)
    batch_size: int = _batch_size(64)
    optimiser: str = loop_options.optimiser("adam")
    learning_rate: float = loop_options.learning_rate(0.006)
    dropout: float = loop_options.dropout(0.5)
    averaging: bool = loop_options.averaging(True)
    general_vectors: bool = loop_options.general_vectors()
    vector_size: int = loop_options.vector_size(128)
    hidden_size: int = _hidden_size()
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
    word_dropout: float = _word_dropout()
    label_smoothing: float = _label_smoothing()
    embedding_penalty: float = option(
        0.0,
        _("Embedding penalty"),
        help=_("Holds each word near the vector that it started from. Zero lets it move freely."),
        low=0,
        high=1000,
    )
    embedding_map: bool = option(
        False,
        _("Embedding map"),
        help=_("Learn a map from the word vectors to the task, and apply it to unseen words too."),
    )


FAST = ModelSpec(
    name="fast",
    summary=_("A linear model and a small network vote on the intent and the slots. It needs no download."),
    architecture="nlu-fast.v1",
    trainer="nlu.ml.fast",
    params=FastParams,
    presets={"compact": {}},
    takes_vectors=True,
    takes_unlabelled=True,
)

ACCURATE = ModelSpec(
    name="accurate",
    summary=_(
        "Fine-tunes a pretrained encoder, which votes together with the fast model. Slow without a GPU."
    ),
    architecture="nlu-accurate.v1",
    trainer="nlu.ml.accurate",
    params=AccurateParams,
    presets={"compact": {}},
    takes_unlabelled=True,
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

MODELS: dict[str, ModelSpec] = {spec.name: spec for spec in (FAST, ACCURATE, ATTENTION_RNN)}
