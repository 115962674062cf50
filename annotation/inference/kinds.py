from importlib import import_module
from typing import cast

from annotation.domain.inference import Inference
from annotation.projects.kinds import TaskKind


def inference_of(kind: TaskKind) -> Inference:
    return cast(Inference, import_module(f"{kind.name}.domain.inference"))
