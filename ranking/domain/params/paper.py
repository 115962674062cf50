"""Inaba and Takahashi's ranker, and those that they compare it with."""

from dataclasses import dataclass

from annotation.core.options import option
from annotation.core.problems import gettext_noop as _
from annotation.kinds import loop_options
from annotation.kinds.model_spec import ModelSpec
from ranking.domain.params import shared


@dataclass(frozen=True)
class LstmEncoderParams:
    epochs: int = loop_options.epochs(6)
    patience: int = loop_options.patience(3)
    batch_size: int = shared.batch_size(32)
    optimiser: str = loop_options.optimiser("adam")
    learning_rate: float = loop_options.learning_rate(0.002)
    dropout: float = loop_options.dropout(0.1)
    averaging: bool = loop_options.averaging(True)
    general_vectors: bool = loop_options.general_vectors()
    vector_size: int = loop_options.vector_size(128)
    encoder_size: int = option(
        64, _("Encoder size"), help=_("Units in each LSTM that reads an utterance."), low=2, high=2000
    )
    ranker_size: int = option(
        128, _("Ranker size"), help=_("Units in each layer that reads the dialogue."), low=2, high=4000
    )
    max_turns: int = shared.max_turns(5)
    max_words: int = shared.max_words(50)
    list_size: int = shared.list_size(4)
    negatives: int = shared.negatives(15)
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


@dataclass(frozen=True)
class BowDnnParams:
    epochs: int = loop_options.epochs(6)
    patience: int = loop_options.patience(3)
    batch_size: int = shared.batch_size(64)
    optimiser: str = loop_options.optimiser("adam")
    learning_rate: float = loop_options.learning_rate(0.002)
    dropout: float = loop_options.dropout(0.1)
    averaging: bool = loop_options.averaging(False)
    hidden_size: int = option(
        128, _("Hidden size"), help=_("Units in each of the six hidden layers."), low=2, high=10_000
    )
    min_count: int = option(2, _("Minimum count"), help=_("Rarer words are left out."), low=1, high=1000)
    vocabulary_size: int = option(
        10_000, _("Vocabulary size"), help=_("The most frequent words are kept."), low=1, high=1_000_000
    )


BOW_DNN = ModelSpec(
    name="bow-dnn",
    summary=_("The paper's first comparison: three bags of words and a network of eight layers."),
    architecture="bow-dnn.v1",
    trainer="ranking.ml.bow_dnn",
    params=BowDnnParams,
    presets={
        "compact": {},
        "paper": {
            "epochs": 30,
            "optimiser": "adagrad",
            "learning_rate": 0.0005,
            "dropout": 0.5,
            "hidden_size": 5000,
        },
    },
)


@dataclass(frozen=True)
class ListNetParams:
    epochs: int = loop_options.epochs(5)
    patience: int = loop_options.patience(2)
    batch_size: int = shared.batch_size(64)
    optimiser: str = loop_options.optimiser("adam")
    learning_rate: float = loop_options.learning_rate(0.03)
    averaging: bool = loop_options.averaging(False)
    max_turns: int = shared.max_turns(5)
    max_words: int = shared.max_words(50)
    hash_bits: int = option(
        22,
        _("Hash bits"),
        help=_("Word pairs are hashed into 2 to the power of this many weights."),
        low=8,
        high=26,
    )


LISTNET = ModelSpec(
    name="listnet",
    summary=_("The method of the paper's deployed system: ListNet over pairs of words."),
    architecture="listnet.v1",
    trainer="ranking.ml.listnet",
    params=ListNetParams,
    presets={"compact": {}},
)


@dataclass(frozen=True)
class NoParams:
    pass


SYSTEM = ModelSpec(
    name="system",
    summary=_("The order that your deployed system gave, from the imported system_score."),
    architecture="system.v1",
    trainer="ranking.ml.system",
    params=NoParams,
    presets={"compact": {}},
    learns=False,
)

RANDOM = ModelSpec(
    name="random",
    summary=_("A random order: the floor for every other model."),
    architecture="random.v1",
    trainer="ranking.ml.shuffle",
    params=NoParams,
    presets={"compact": {}},
    learns=False,
)
