"""Repeating a paper's experiment on a project: one run for each method and seed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.db import transaction

from annotation.accounts.models import User
from annotation.core.options import options_of
from annotation.core.problems import Problem
from annotation.core.splits import SPLITS, TEST
from annotation.evaluation.experiments import queue_run, train_now
from annotation.evaluation.trials import stored_predictions
from annotation.files.general_vectors import general_vectors
from annotation.jobs.attempts import Progress
from annotation.jobs.queueing import cancel
from annotation.kinds.model_spec import DEFAULT_PRESET
from annotation.kinds.outcomes import Outcomes
from annotation.privacy.showing import Veil
from annotation.projects.models import Project
from annotation.quality.progress import split_counts
from annotation.training.inspecting import known_words
from annotation.training.models import Run, Study, Vectors
from annotation.training.recipes import Recipe, check
from annotation.training.runs import finished_runs
from annotation.training.snapshots import stored_examples

MAX_SEEDS = 10


@dataclass(frozen=True)
class Design:
    preset: str = DEFAULT_PRESET
    seeds: int = 1
    vectors: Vectors | None = None
    changes: Mapping[str, object] = field(default_factory=dict)
    """Each goes to every model that has such a parameter."""


def queue_study(project: Project, design: Design, user: User) -> Study:
    recipes = _checked_recipes(project, design)
    with transaction.atomic():
        study = project.studies.create()
        for recipe in recipes:
            queue_run(project, replace(recipe, study=study), user)
    return study


def study_now(project: Project, design: Design, progress: Progress) -> Study:
    recipes = _checked_recipes(project, design)
    study = project.studies.create()
    for recipe in recipes:
        progress.state = {}
        train_now(project, replace(recipe, study=study), progress)
    return study


def _checked_recipes(project: Project, design: Design) -> list[Recipe]:
    recipes = list(_recipes(project, design))
    if unused := design.changes.keys() - {name for recipe in recipes for name in recipe.changes}:
        raise Problem("None of the paper's models has this setting.").at(field=min(unused))
    for recipe in recipes:
        check(project, recipe)
    if not split_counts(project)[TEST].labelled:
        raise Problem("The paper's tables need labelled items in the test split, and there are none.")
    return recipes


def _recipes(project: Project, design: Design) -> Iterator[Recipe]:
    """Seed by seed, so that a first whole report comes early.

    The first arm runs last: the newest run is the one that predicts by default, and must be no baseline.
    """
    arms = project.kind.arms(project)
    for seed in range(design.seeds):
        for arm in reversed(arms):
            spec = project.kind.models[arm.model]
            known = {name: value for name, value in design.changes.items() if name in options_of(spec.params)}
            yield Recipe(
                model=arm.model,
                preset=design.preset if design.preset in spec.presets else DEFAULT_PRESET,
                changes={**known, **arm.changes},
                seed=seed,
                vectors=design.vectors if arm.takes_vectors else None,
                own_vectors=arm.needs_vectors and not design.vectors,
                arm=arm.name,
            )


def first_seeds(study: Study) -> dict[str, Run]:
    """The first finished run of each arm."""
    return {run.arm: run for run in finished_runs(study.project).filter(study=study).order_by("-pk")}


def outcomes(study: Study) -> Outcomes | None:
    """What a study's finished runs have produced so far."""
    runs = list(finished_runs(study.project).filter(study=study).order_by("pk"))
    if not runs:
        return None
    predictions = defaultdict(list)
    for run in runs:
        predictions[run.arm].append(stored_predictions(run))
    snapshot = runs[0].snapshot
    assert snapshot
    vectors = next((run.vectors for run in runs if run.vectors), None)
    veil = Veil(study.project)
    examples = {split: list(map(veil.texts, stored_examples(snapshot, split))) for split in SPLITS}
    general = general_vectors(settings.CACHE) if any(run.has_general_vectors for run in runs) else None
    words = known_words(vectors) if vectors else set()
    return Outcomes(examples, dict(reversed(predictions.items())), words, general)


def cancel_runs(study: Study) -> None:
    """Cancel the runs that have not finished."""
    for run in study.runs.select_related("job"):
        cancel(run.job)
