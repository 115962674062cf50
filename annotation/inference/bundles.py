"""A bundle is a zip of a model's JSON and safetensors, and holds no code. This module needs no Django."""

import json
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.shapes import Name, Shape, validate
from annotation.inference.loaded import LoadedModel
from annotation.kinds.inference import Inference

MANIFEST = "bundle.json"
MODEL_FILES = ("model.json", "model.safetensors")


class _Manifest(Shape):
    kind: Name
    model: Name
    names: Json
    threshold: float | None = None


def instructions(inference: Inference, file_name: str) -> str:
    return (
        f"from {inference.KIND}.bundle import load\n"
        f"model = load({json.dumps(file_name, ensure_ascii=False)})\n"
        f"print(model.predict({json.dumps(inference.EXAMPLE, ensure_ascii=False)}))\n"
    )


def open_bundle(path: str | PathLike[str], inference: Inference) -> LoadedModel:
    """Open a bundle from the zip, or from the folder that a browser has made of it."""
    path = Path(path).expanduser()
    with located(file=str(path)):
        try:
            if path.is_dir():
                return _load(path, inference)
            with ZipFile(path) as archive, TemporaryDirectory() as folder:
                archive.extractall(folder, [MANIFEST, *MODEL_FILES])
                return _load(Path(folder), inference)
        except OSError as error:
            raise Problem("The file cannot be read: {reason}.", reason=error.strerror) from error
        except (BadZipFile, KeyError, json.JSONDecodeError) as error:
            raise Problem("This is no model bundle, or it is damaged. Download it again.") from error


def _load(folder: Path, inference: Inference) -> LoadedModel:
    manifest = validate(_Manifest, json.loads((folder / MANIFEST).read_bytes()))
    if manifest.kind != inference.KIND:
        raise Problem("This bundle is of another kind. Use {kind}.bundle.load.", kind=manifest.kind)
    return LoadedModel(inference, manifest.model, folder, manifest.names, manifest.threshold)
