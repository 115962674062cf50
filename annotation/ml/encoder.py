"""A pretrained text encoder. Once fetched it is JSON and tensors, so a stored model needs no hub."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES
from transformers.utils import cached_file, logging

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.ml.batches import by_length
from annotation.ml.events import Report, Reporter, ignore
from annotation.ml.vocabulary import pad

MAX_PIECES = 512
OPENING = 64


class Pieces(NamedTuple):
    """The subwords of a whole text."""

    ids: list[int]
    offsets: list[tuple[int, int]]
    """Each piece's place, in code points of the text as it was given."""


class Framed(NamedTuple):
    """One input: a text or a pair between the encoder's special tokens."""

    ids: list[int]
    segments: list[int]


class Pretrained(NamedTuple):
    config: Json
    """What `Encoder` is built from. It belongs in the model's own config."""
    weights: dict[str, Tensor]


def fetch_encoder(name: str) -> Pretrained:
    """Read an encoder from a folder or the Hugging Face hub. None of its code runs, and nor does a pickle."""
    logging.set_verbosity_error()  # the heads that we leave behind are no news
    logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in MODEL_FOR_MASKED_LM_MAPPING_NAMES or config.is_encoder_decoder:
            raise Problem("“{name}” is not a text encoder like BERT.", name=name)
        tokenizer = _fetch_tokenizer(name)
        model = AutoModel.from_pretrained(
            name, config=config, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
        )
    except Problem:
        raise
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise Problem(
            "The encoder “{name}” could not be loaded. It must be a folder or a model on the Hugging Face "
            "hub, with safetensors weights and no code of its own. ({cause})",
            name=name,
            cause=str(error).partition("\n")[0],
        ) from error
    described = json.loads(model.config.to_json_string(use_diff=False)) | {"_name_or_path": ""}
    return Pretrained({"model": described, "tokenizer": tokenizer.to_str()}, model.state_dict())


def _fetch_tokenizer(name: str) -> Tokenizer:
    """The file as its makers wrote it. AutoTokenizer may rebuild it by the rules of another class."""
    try:
        return Tokenizer.from_file(str(cached_file(name, "tokenizer.json")))
    except Exception as error:  # tokenizers raises nothing narrower
        raise Problem("The encoder “{name}” has no fast tokenizer (tokenizer.json).", name=name) from error


class Encoder(nn.Module):
    """It starts with random weights: `start_from` or a stored model supplies the real ones."""

    def __init__(self, config: Json, *, frozen_words: bool = True) -> None:
        super().__init__()
        settings = AutoConfig.for_model(**config["model"])
        self.model = AutoModel.from_config(settings, trust_remote_code=False, dtype=torch.float32)
        if getattr(self.model, "pooler", None):
            self.model.pooler = None
        # Most of a multilingual encoder is this table, and updating it would take most of a step.
        self.model.get_input_embeddings().requires_grad_(not frozen_words)
        self.tokenizer = Tokenizer.from_str(config["tokenizer"])
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # a “[SEP]” that someone typed is only text
        self.width: int = settings.hidden_size
        self._filler: int = settings.pad_token_id or 0
        self._has_segments = getattr(settings, "type_vocab_size", 0) > 1
        self._single, self._pair = self._template(None), self._template("b")
        self.lead = [part for part, _, _ in self._single].index(0)
        """How many special tokens come before the text."""
        positions = min(MAX_PIECES, settings.max_position_embeddings - 2)  # RoBERTa counts from 2
        self.room: int = positions - sum(part is None for part, _, _ in self._pair)
        """The most pieces that `frame` may be given, both texts together."""

    def start_from(self, pretrained: Pretrained) -> None:
        self.model.load_state_dict({name: pretrained.weights[name] for name in self.model.state_dict()})

    def split(self, text: str) -> Pieces:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        return Pieces(encoding.ids, encoding.offsets)

    def frame(self, *texts: Sequence[int]) -> Framed:
        """Put the special tokens round the pieces of one text or two."""
        framed = Framed([], [])
        for part, special, segment in self._pair if len(texts) == 2 else self._single:
            ids = [special] if part is None else texts[part]
            framed.ids.extend(ids)
            framed.segments.extend([segment] * len(ids))
        return framed

    def forward(self, batch: Sequence[Framed]) -> tuple[Tensor, Tensor]:
        """The states, (batch, pieces, width), and which of them are not padding, (batch, pieces)."""
        device = self.model.device
        ids = pad([each.ids for each in batch], device, self._filler)
        present = pad([[1] * len(each.ids) for each in batch], device)
        inputs = {"input_ids": ids, "attention_mask": present}
        if self._has_segments:
            inputs["token_type_ids"] = pad([each.segments for each in batch], device)
        return self.model(**inputs).last_hidden_state, present.bool()

    def embed(self, batch: Sequence[Framed]) -> Tensor:
        """The mean of each input's states: (batch, width)."""
        states, present = self(batch)
        return (states * present[..., None]).sum(1) / present.sum(1, keepdim=True)

    @torch.no_grad()
    def embed_texts(self, texts: Sequence[str], report: Report = ignore) -> Tensor:
        """The same for the opening of each of many texts, as pretraining left it: on the CPU, in order."""
        framed = [self.frame(self.split(text).ids[: min(OPENING, self.room)]) for text in texts]
        found, progress = torch.zeros(len(texts), self.width), Reporter(report, "encoding", len(texts))
        self.eval()
        for batch in by_length([len(each.ids) for each in framed], 128, 4096):
            found[batch] = self.embed([framed[at] for at in batch]).cpu()
            progress.advance(len(batch))
        return found

    def _template(self, second: str | None) -> list[tuple[int | None, int, int]]:
        """The tokenizer's layout as (which text, or None for a special token; its id; its segment)."""
        encoding = self.tokenizer.encode("a", second)
        layout = zip(encoding.sequence_ids, encoding.ids, encoding.type_ids, strict=True)
        template: list[tuple[int | None, int, int]] = []
        for part, special, segment in layout:
            if part is None or not template or template[-1][0] != part:
                template.append((part, special, segment))
        return template
