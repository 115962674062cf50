"""Vectors of texts with a pretrained encoder's help, where the installation has one or can fetch it."""

import logging
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.conf import settings
from safetensors.numpy import load_file, save_file

from annotation.core.child_messages import EmbedRequest
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import digest
from annotation.files.jsonl import write_jsonl
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.kinds.encoders import DEFAULT_ENCODER
from annotation.meaning.vectors import opening, text_vectors
from annotation.training.child import run_child

logger = logging.getLogger(__name__)

KEPT_SECONDS = 24 * 3600
_HUB_SECONDS = 3


class Embedded(NamedTuple):
    vectors: np.ndarray
    encoder: str
    """Empty if none was used."""


def vectors_of(texts: Sequence[str], progress: Progress, use_encoder: bool = True) -> Embedded:
    name = DEFAULT_ENCODER if DEFAULT_ENCODER in settings.ENCODERS else settings.ENCODERS[0]
    encoded = None
    if use_encoder and len(texts) > 1:
        try:
            encoded = _encoded([opening(text) for text in texts], name, progress)
        except Problem as problem:
            logger.info("The texts are compared without an encoder: %s", problem)
    progress.begin(_("Comparing the texts"))
    return Embedded(text_vectors(texts, settings.CACHE, encoded), "" if encoded is None else name)


def forget_encoded() -> None:
    """A vector says much about its text, which may since have been masked or deleted."""
    for path in (settings.CACHE / "encoded").glob("*/*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime <= time.time() - KEPT_SECONDS:
                path.unlink()


def _encoded(texts: list[str], name: str, progress: Progress) -> np.ndarray:
    """Each call that meets new texts leaves a file of their vectors, so grouping again is quick."""
    forget_encoded()  # a GPU host has no other sweep
    folder, keys = settings.CACHE / "encoded" / digest(name), [int(digest(text)[:15], 16) for text in texts]
    wanted, known = dict(zip(keys, texts, strict=True)), dict[int, np.ndarray]()
    for path in folder.glob("*.safetensors"):
        with suppress(FileNotFoundError):
            kept = load_file(path)
            rows = np.isin(kept["keys"], keys)
            known.update(zip(kept["keys"][rows].tolist(), kept["vectors"][rows], strict=True))
    if new := [key for key in wanted if key not in known]:
        vectors = _encode([wanted[key] for key in new], _locate(name), progress)
        known.update(zip(new, vectors, strict=True))
        folder.mkdir(parents=True, exist_ok=True)
        save_file({"keys": np.array(new), "vectors": vectors}, path := folder / uuid.uuid4().hex)
        path.replace(path.with_suffix(".safetensors"))
    return np.stack([known[key] for key in keys])


def _locate(name: str) -> str:
    """Without a network, the child would take a minute to give up."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    if Path(name).is_dir():
        return name
    try:
        if isinstance(weights := try_to_load_from_cache(name, "model.safetensors"), str):
            return str(Path(weights).parent)
        get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=_HUB_SECONDS)
    except Exception as error:  # the hub's client raises its own, its transport's and the system's
        raise Problem("The encoder “{name}” cannot be fetched.", name=name) from error
    return name


def _encode(texts: list[str], encoder: str, progress: Progress) -> np.ndarray:
    progress.begin(_("Loading the encoder"))
    with storage.scratch() as folder:
        inputs, output = folder / "input.jsonl", folder / "output.npy"
        write_jsonl(inputs, ({"text": text} for text in texts))
        request = EmbedRequest(action="embed", encoder=encoder, input=str(inputs), output=str(output))
        run_child(request, folder, progress)
        return np.load(output)
