"""Making a run's bundle while it is being downloaded, since a model may be hundreds of megabytes."""

import io
import json
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from django.core.files.storage import default_storage

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.evaluation.thresholds import chosen_for
from annotation.inference.bundles import MANIFEST, MODEL_FILES, instructions
from annotation.inference.promoting import require_model
from annotation.training.models import Run


class _Outbox(io.RawIOBase):
    """A stream that cannot seek, so that a zip never returns to what has been sent."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self.parts.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        parts, self.parts = self.parts, []
        return b"".join(parts)


def file_name(run: Run) -> str:
    return f"{run.project.slug}-{run.pk}.zip"


def usage(run: Run) -> str:
    return instructions(run.project.kind.inference, file_name(run))


def pack(run: Run, user: User | None = None) -> Iterator[bytes]:
    """A run's bundle. Whatever can go wrong does so here, before the first byte."""
    require_model(run)
    project, renaming = run.project, run.project.kind.inference.RENAMING
    with default_storage.open(f"{run.folder}/model/model.json") as file:
        config = json.load(file)["config"]
    manifest = {
        "kind": project.kind_name,
        "model": run.model,
        "names": renaming.new_names(config, project.kind.current_names(project)) if renaming else {},
        "threshold": chosen_for(run),
        "project": project.slug,
        "run": run.pk,
        "seed": run.seed,
        "metrics": run.metrics,
    }
    log_action(user, Action.EXPORT, project, file_name(run))
    readme = f"With marubatsu installed, in Python:\n\n{usage(run)}"
    return _zipped(run, {MANIFEST: json.dumps(manifest, ensure_ascii=False, indent=2), "README.txt": readme})


def _zipped(run: Run, texts: dict[str, str]) -> Iterator[bytes]:
    outbox = _Outbox()
    with ZipFile(outbox, "w") as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
        for name in MODEL_FILES:
            with (
                default_storage.open(f"{run.folder}/model/{name}") as stored,
                archive.open(name, "w", force_zip64=True) as entry,
            ):
                for chunk in stored.chunks():
                    entry.write(chunk)
                    yield outbox.take()
    yield outbox.take()
