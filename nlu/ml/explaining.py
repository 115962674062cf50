"""Where a tagger looked."""

import torch
from torch import Tensor

from annotation.core import Json
from annotation.ml.model import Model
from nlu.domain.rows import Row
from nlu.ml.attention_rnn import AttentionRnn

MOST_WORDS = 60


@torch.inference_mode()
def explain(model: Model, row: Row) -> Json:
    """The paper's α(i,k), with a row for each word i; None for a text too long to show."""
    if not isinstance(model, AttentionRnn):
        return {}
    words, span = len(row["words"]), model.attention.span
    if words > MOST_WORDS:
        return {"attention": None}
    steps: list[Tensor] = []
    with model.attention.energy.register_forward_hook(lambda _, __, energies: steps.append(energies[..., 0])):
        model([model.encode(row)])
    # Each block of `span` words attends within itself, and the last may be padded.
    sizes = [min(span, words - start) for start in range(0, words, span)]
    blocks = zip(torch.stack(steps, dim=1), sizes, strict=True)
    return {
        "attention": torch.block_diag(*(each[:size, :size].softmax(-1) for each, size in blocks)).tolist()
    }
