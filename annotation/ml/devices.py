"""Where a network runs, and what to say when it does not fit there."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from annotation.domain.problems import Problem


def best_device() -> torch.device:
    return torch.device("cuda:0" if torch.cuda.is_available() else "cpu")


def describe(device: torch.device) -> str:
    return f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else str(device)


@contextmanager
def explained_memory() -> Iterator[None]:
    """Turn torch's ways of running out of memory into a problem, or into Python's own MemoryError."""
    try:
        yield
    except RuntimeError as error:
        # Only torch's CUDA allocator has an exception class; cuDNN, cuBLAS and the CPU have only words.
        if "DefaultCPUAllocator" in str(error) or "bad_alloc" in str(error):
            raise MemoryError from error
        if "out of memory" in str(error) or "ALLOC" in str(error):
            raise Problem(
                "The GPU ran out of memory. Lower batch_size or the sizes of the model, or free the GPU."
            ) from error
        raise
