"""Predicting with a stored model."""

from collections.abc import Iterable

from annotation.core.child_messages import PredictRequest
from annotation.files.jsonl import read_jsonl, write_jsonl
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.kinds.records import Content, Prediction
from annotation.training.child import run_child
from annotation.training.models import Run


def predict(run: Run, contents: Iterable[Content], progress: Progress) -> list[Prediction]:
    """One prediction for each item's content, which comes with its `id`. Labels have their present names."""
    kind = run.project.kind
    with storage.scratch() as folder:
        inputs, outputs = folder / "input.jsonl", folder / "output.jsonl"
        write_jsonl(
            inputs, ({"id": content["id"], **kind.inference.model_input(content)} for content in contents)
        )
        model = storage.fetch_folder(f"{run.folder}/model", folder / "model")
        request: PredictRequest = {
            "action": "predict",
            "trainer": run.spec.trainer,
            "model": str(model),
            "input": str(inputs),
            "output": str(outputs),
        }
        run_child(request, folder, progress)
        return list(map(kind.current_names(run.project), read_jsonl(outputs)))
