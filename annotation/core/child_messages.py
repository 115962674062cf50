"""What a worker asks of the child process that holds torch, and what the child reports, as JSON."""

from typing import Literal, NotRequired, TypedDict

from annotation.core import Json


class _Request(TypedDict):
    output: str
    on_cpu: NotRequired[bool]
    cache: NotRequired[str]
    """A folder for what can be made again."""


class TrainRequest(_Request):
    action: Literal["train"]
    trainer: str
    architecture: str
    params: Json
    seed: int
    snapshot: str
    vectors: NotRequired[str]
    checkpoint: NotRequired[str]
    """The folder to write checkpoints into."""
    last_checkpoint: NotRequired[str]
    """The checkpoint to go on from."""


class PredictRequest(_Request):
    action: Literal["predict"]
    trainer: str
    model: str
    input: str


class EmbedRequest(_Request):
    action: Literal["embed"]
    encoder: str
    input: str


class VectorsRequest(_Request):
    action: Literal["vectors"]
    params: Json
    seed: int
    corpus: str


Request = TrainRequest | PredictRequest | EmbedRequest | VectorsRequest


class Summary(TypedDict, total=False):
    """What came of a request. A training's is its job's result."""

    best_epoch: int
    epochs: int
    parameters: int
    general_vectors: bool
    resumed_after: int
    predictions: int
    words: int
    size: int


class CurvePoint(TypedDict):
    epoch: int
    train_loss: float
    dev_loss: float
    dev_score: float


class Started(TypedDict):
    event: Literal["start"]
    device: str
    versions: dict[str, str]


class Progressed(TypedDict):
    event: Literal["progress"]
    stage: str
    fraction: float
    seconds_left: float | None


class EpochEnded(CurvePoint):
    event: Literal["epoch"]


class Notice(TypedDict):
    event: Literal["checkpoint", "trying_gpu"]


class GpuFailed(TypedDict):
    event: Literal["gpu_failed"]
    cause: str


class Refused(TypedDict):
    event: Literal["problem"]
    problem: Json


class Done(Summary):
    event: Literal["done"]


Event = Started | Progressed | EpochEnded | Notice | GpuFailed | Refused | Done
