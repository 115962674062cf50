"""Scoring a model, or a file of predictions, against the project's current labels."""

from collections.abc import Mapping, Sequence

from annotation.core.batches import batched
from annotation.core.problems import Problem, located
from annotation.core.shapes import Name, Shape, validate
from annotation.core.splits import SPLITS
from annotation.evaluation.measuring import measure
from annotation.files.sources import Source
from annotation.jobs.attempts import Progress
from annotation.kinds.judgments import Status
from annotation.kinds.records import Content, Example, Metrics, Prediction
from annotation.privacy.pseudonyms import name_behind, prediction_behind
from annotation.projects.models import Item, Project
from annotation.quality.verdicts import all_verdicts
from annotation.training.models import OUTSIDE, Run
from annotation.training.predicting import predict
from annotation.training.snapshots import stored_rows


class _Prediction(Shape):
    id: Name


def evaluate_run(run: Run, split: str, progress: Progress) -> Metrics:
    """Without the items that the model has learnt from, which may have been moved to that split since."""
    seen = seen_before(run, split)
    contents, examples = (
        [row for row in rows if row["id"] not in seen] for rows in labelled_now(run.project, split)
    )
    predictions = predict(run, contents, progress) if contents else []
    return measure(run.project, examples, {prediction["id"]: prediction for prediction in predictions})


def seen_before(run: Run, split: str) -> set[str]:
    """The ids that a run was trained on, and for the test split also those that it was tuned on."""
    if not run.snapshot or run.model == OUTSIDE:
        return set()
    earlier = SPLITS[: SPLITS.index(split)]
    return {row["id"] for each in earlier for row in stored_rows(f"{run.snapshot.folder}/{each}.jsonl")}


def evaluate_file(project: Project, source: Source, split: str) -> Metrics:
    """Score another system's predictions."""
    contents, examples = labelled_now(project, split)
    with located(file=source.name):
        predictions = read_predictions(project, source, {content["id"]: content for content in contents})
        require_predictions(project, examples, predictions)
        return measure(project, examples, predictions)


def read_predictions(
    project: Project, source: Source, wanted: Mapping[str, Content]
) -> dict[str, Prediction]:
    """A file's predictions for `wanted`, which are contents by id.

    Predictions for the project's other items are passed over.
    """
    rename = project.kind.current_names(project)
    lines: dict[str, int] = {}
    predictions = {}
    for line, raw in source.objects():
        with located(file=source.name, line=line):
            key = name_behind(project, validate(_Prediction, raw).id)
            if key in lines:
                raise Problem("The id “{id}” was already predicted on line {line}.", id=key, line=lines[key])
            lines[key] = line
            if key in wanted:
                given = prediction_behind(project, raw)
                predictions[key] = rename(project.kind.clean_prediction(wanted[key], given))
    for keys in batched(lines):
        known = Item.objects.filter(project=project, key__in=keys).values_list("key", flat=True)
        if strangers := set(keys) - set(known):
            key = min(strangers, key=lines.__getitem__)
            raise Problem("The project has no item with the id “{id}”.", id=key).at(line=lines[key])
    return predictions


def require_predictions(
    project: Project, examples: Sequence[Example], predictions: Mapping[str, Prediction]
) -> None:
    if missing := [example["id"] for example in examples if example["id"] not in predictions]:
        raise Problem(
            "No prediction is given for “{id}”. In all, {count} of the {total} labelled items lack one.",
            id=missing[0],
            count=len(missing),
            total=len(examples),
        )
    for example in examples:
        if gap := project.kind.analysis.gap(example, predictions[example["id"]]):
            raise gap


def labelled_now(project: Project, split: str) -> tuple[list[Content], list[Example]]:
    """The contents of the split's labelled items, and the same as labelled examples."""
    contents, examples = [], []
    for item, _, verdict in all_verdicts(project, project.items.filter(split=split)):
        if verdict.status == Status.LABELLED:
            contents.append({"id": item.key, **item.content})
            example = project.kind.example(item.content, verdict.label)
            examples.append({"id": item.key, "group": item.group_digest, **example})
    return contents, examples
