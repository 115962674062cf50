"""The child's requests that need torch."""

from pathlib import Path

import numpy as np
import torch

from annotation.core.child_messages import EmbedRequest, PredictRequest, Summary, TrainRequest
from annotation.files.jsonl import read_jsonl, write_jsonl
from annotation.files.word_vectors import Vectors
from annotation.ml.bundle import check_architecture, load_model, save_model
from annotation.ml.checkpoints import Checkpoints
from annotation.ml.devices import CPU, best_device, describe, gpu_faults
from annotation.ml.events import Report
from annotation.ml.model import Training, load_trainer, predict, train
from annotation.ml.snapshot import SnapshotFiles


def perform(request: TrainRequest | PredictRequest | EmbedRequest, report: Report) -> Summary:
    torch.set_flush_denormal(True)  # an LSTM's fading gradients would otherwise slow a CPU severalfold
    device = CPU if request.get("on_cpu") else best_device(report)
    report({"event": "start", "device": describe(device), "versions": {"torch": str(torch.__version__)}})
    with gpu_faults(device):
        if request["action"] == "train":
            return train_model(request, device, report)
        if request["action"] == "embed":
            return embed_file(request, device, report)
        return predict_file(request, device, report)


def train_model(request: TrainRequest, device: torch.device, report: Report) -> Summary:
    trainer = load_trainer(request["trainer"])
    check_architecture(trainer, request["architecture"])
    folder, output = Path(request["snapshot"]), Path(request["output"])
    vectors = Vectors.load(Path(request["vectors"])) if request.get("vectors") else None
    setting = f"{trainer.ARCHITECTURE} on {device.type} with torch {torch.__version__}"
    folders = request.get("checkpoint"), request.get("last_checkpoint"), request.get("cache")
    new, last, cache = (Path(each) if each else None for each in folders)
    checkpoints = Checkpoints(new, last, setting, report)
    run = Training(SnapshotFiles.load(folder), vectors, request["seed"], device, report, checkpoints, cache)
    model, summary = train(trainer, request["params"], run)
    save_model(model, trainer.ARCHITECTURE, output / "model")
    rows = run.snapshot.dev + read_jsonl(folder / "test.jsonl")
    write_jsonl(output / "predictions.jsonl", predict(model, rows, report))
    if model.config.get("general"):
        summary["general_vectors"] = True
    if checkpoints.resumed_after:
        summary["resumed_after"] = checkpoints.resumed_after
    return summary


def predict_file(request: PredictRequest, device: torch.device, report: Report) -> Summary:
    model = load_model(load_trainer(request["trainer"]), Path(request["model"]), device)
    predictions = predict(model, read_jsonl(Path(request["input"])), report)
    write_jsonl(Path(request["output"]), predictions)
    return {"predictions": len(predictions)}


def embed_file(request: EmbedRequest, device: torch.device, report: Report) -> Summary:
    from annotation.ml.encoder import Encoder, fetch_encoder  # transformers takes seconds to import

    pretrained = fetch_encoder(request["encoder"])
    encoder = Encoder(pretrained.config)
    encoder.start_from(pretrained)
    texts = [row["text"] for row in read_jsonl(Path(request["input"]))]
    np.save(request["output"], encoder.to(device).embed_texts(texts, report).half().numpy())
    return {"predictions": len(texts)}
