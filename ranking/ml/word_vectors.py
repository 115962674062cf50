"""The fixed word vectors that a ranker reads."""

import math

import torch
from torch import Tensor

from annotation.domain.vector_params import VectorParams
from annotation.ml.model import Run
from annotation.ml.vectors import Vectors, train_vectors


def vectors_from_train(run: Run, size: int) -> Vectors:
    """word2vec on the distinct texts of train. A small project gets more passes and keeps every word."""
    rows = run.snapshot.train
    texts = {each["text"]: each["words"] for row in rows for each in row["turns"] + row["candidates"]}
    words = max(1, sum(map(len, texts.values())))
    epochs = min(30, max(VectorParams.epochs, math.ceil(1_000_000 / words)))
    params = VectorParams(size=size, min_count=1 if words < 200_000 else 2, epochs=epochs)
    return train_vectors(texts.values, params, run.seed, run.report)


def standardise(vectors: Vectors) -> Tensor:
    """Centre the vectors and give them one length: word2vec leaves them all pointing much the same way."""
    table = torch.tensor(vectors.table, dtype=torch.float32)
    # By Zipf's law, the rank of a word stands in for its count.
    shares = 1 / (torch.arange(len(table)) + 50)
    return torch.nn.functional.normalize(table - shares @ table / shares.sum()) * table.shape[1] ** 0.5
