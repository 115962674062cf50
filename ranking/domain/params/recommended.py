"""The two rankers to use in earnest."""

from dataclasses import dataclass

from annotation.core.options import option
from annotation.core.problems import gettext_noop as _
from annotation.kinds import loop_options
from annotation.kinds.encoders import encoder_option
from annotation.kinds.model_spec import ModelSpec
from ranking.domain.params import shared


@dataclass(frozen=True)
class FastParams:
    epochs: int = loop_options.epochs(6)
    batch_size: int = shared.batch_size(768)
    learning_rate: float = loop_options.learning_rate(0.002)
    dropout: float = loop_options.dropout(0.1)
    gram_dropout: float = option(
        0.5,
        _("N-gram dropout"),
        help=_("The share of an utterance's n-grams that a step hides."),
        low=0,
        high=0.9,
    )
    size: int = option(
        256, _("Vector size"), help=_("With little data, a smaller size is used."), low=2, high=2000
    )
    max_grams: int = option(
        150_000, _("N-grams"), help=_("The most frequent n-grams are kept."), low=1, high=5_000_000
    )
    corpus_turns: int = option(
        2_000_000,
        _("Corpus turns"),
        help=_("A longer corpus is read only this far."),
        low=1,
        high=100_000_000,
    )


FAST = ModelSpec(
    name="fast",
    summary=_(
        "Matches replies to contexts by words and characters. It needs no download, and gains from a corpus."
    ),
    architecture="ranking-fast.v1",
    trainer="ranking.ml.fast",
    params=FastParams,
    presets={"compact": {}},
    takes_corpus=True,
)


@dataclass(frozen=True)
class AccurateParams:
    encoder: str = encoder_option()
    epochs: int = loop_options.epochs(2)
    patience: int = loop_options.patience(2)
    batch_size: int = shared.batch_size(8)
    optimiser: str = loop_options.optimiser("adam")
    learning_rate: float = loop_options.learning_rate(0.0001)
    averaging: bool = loop_options.averaging(False)
    max_turns: int = shared.max_turns(3)
    list_size: int = shared.list_size(10)
    negatives: int = shared.negatives(3)
    tuned_layers: int = option(
        4,
        _("Tuned layers"),
        help=_("The encoder's top layers are fine-tuned, and the others stay."),
        low=1,
        high=100,
    )
    max_pieces: int = option(
        64, _("Subwords read"), help=_("A longer utterance loses its middle."), low=2, high=512
    )


ACCURATE = ModelSpec(
    name="accurate",
    summary=_("Fine-tunes a pretrained encoder. It is slower, and does best when there is no corpus."),
    architecture="ranking-accurate.v1",
    trainer="ranking.ml.accurate",
    params=AccurateParams,
    presets={"compact": {}},
)
