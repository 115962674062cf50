"""A run, from the request to its figures."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from django.db import transaction
from django.db.models import QuerySet

from annotation.accounts.models import User
from annotation.domain import Json
from annotation.domain.jsonl import read_jsonl
from annotation.domain.model_spec import DEFAULT_PRESET, ModelSpec
from annotation.domain.problems import Problem
from annotation.domain.problems import gettext_noop as _
from annotation.domain.splits import DEV, TEST, TRAIN
from annotation.jobs import queueing, storage
from annotation.jobs.attempts import Progress, perform
from annotation.jobs.models import GPU, Job, State
from annotation.projects.models import Project
from annotation.quality.progress import split_counts
from annotation.quality.scoring import score
from annotation.training import snapshots
from annotation.training.child import device_lock, run_child
from annotation.training.models import Run, Vectors

TRAIN_TASK = "train"
MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Recipe:
    model: str
    preset: str = DEFAULT_PRESET
    changes: Mapping[str, object] = field(default_factory=dict)
    seed: int = 0
    vectors: Vectors | None = None


def find_spec(project: Project, model: str) -> ModelSpec:
    models = project.kind.models
    if model not in models:
        raise Problem(
            "There is no model “{model}” for this project. Try: {models}.",
            model=model,
            models=", ".join(models),
        )
    return models[model]


def queue_run(project: Project, recipe: Recipe, user: User | None = None) -> Run:
    details = _check(project, recipe)
    with transaction.atomic():
        return project.runs.create(job=queueing.enqueue(project, TRAIN_TASK, GPU), started_by=user, **details)


def train_now(project: Project, recipe: Recipe, progress: Progress) -> Run:
    """Train in the foreground, through the code that the worker runs."""
    details = _check(project, recipe)
    with transaction.atomic():
        run = project.runs.create(job=queueing.create_claimed(project, TRAIN_TASK, GPU), **details)
    perform(run.job, train, progress)
    run.refresh_from_db()
    return run


def _check(project: Project, recipe: Recipe) -> Json:
    """Refuse what cannot work before anything is stored, and give the run's fields."""
    spec = find_spec(project, recipe.model)
    params = spec.resolve(recipe.preset, recipe.changes)
    if recipe.vectors and not spec.takes_vectors:
        raise Problem("{model} does not use word vectors.", model=spec.name)
    score(project)
    snapshots.require_enough(split_counts(project)[TRAIN].labelled)
    return {
        "model": spec.name,
        "preset": recipe.preset,
        "params": asdict(params),
        "seed": recipe.seed,
        "vectors": recipe.vectors,
    }


def train(job: Job, progress: Progress) -> Json:
    run = Run.objects.get(job=job)
    with storage.scratch() as folder:
        snapshot, output = folder / "snapshot", folder / "output"
        run.snapshot = snapshots.freeze(run.project, snapshot, progress)
        run.save(update_fields=["snapshot"])
        request = {
            "action": "train",
            "trainer": run.spec.trainer,
            "architecture": run.spec.architecture,
            "params": run.params,
            "seed": run.seed,
            "snapshot": snapshot,
            "vectors": run.vectors and storage.fetch_folder(run.vectors.folder, folder / "vectors"),
            "output": output,
        }
        with device_lock(progress):
            progress.begin(_("Starting"))
            summary = run_child(request, folder, progress)

        predictions = _by_id(read_jsonl(output / "predictions.jsonl"))

        def measure(split: str) -> Json | None:
            examples = snapshots.labelled(read_jsonl(snapshot / f"{split}.jsonl"))
            return run.project.kind.evaluate(examples, predictions) if examples else None

        run.metrics, run.dev_metrics = measure(TEST), measure(DEV)
        run.folder = storage.new_name("runs")
        storage.store(output, run.folder)
        run.save()
    return summary


def finished_runs(project: Project) -> QuerySet[Run]:
    """Newest first."""
    return project.runs.filter(job__state=State.DONE).select_related("job", "snapshot")


def find_run(project: Project, run_id: int | None) -> Run:
    """The finished run of that number, else the newest."""
    runs = finished_runs(project)
    if run := (runs if run_id is None else runs.filter(pk=run_id)).first():
        return run
    if run_id is None:
        raise Problem("This project has no trained model yet.")
    raise Problem("This project has no finished run {run}.", run=run_id)


def stored_predictions(run: Run) -> dict[str, Json]:
    """What the run predicted for its snapshot's dev and test items, by id."""
    with storage.scratch() as folder:
        return _by_id(read_jsonl(storage.fetch(f"{run.folder}/predictions.jsonl", folder / "predictions")))


def _by_id(predictions: list[Json]) -> dict[str, Json]:
    return {prediction["id"]: prediction for prediction in predictions}
