"""One of the project's own rankers as a judge."""

from collections.abc import Iterator

from annotation.core.batches import batched
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import DEV, TRAIN
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import GPU, Job
from annotation.projects.models import Item
from annotation.quality.batching import item_batches
from annotation.training.models import Run
from annotation.training.predicting import predict
from annotation.training.runs import find_run
from annotation.training.snapshots import stored_rows
from ranking.judges import storing
from ranking.judges.models import Judge, Source
from ranking.judges.orders import Order, Outcome, orderer, outcome
from ranking.judges.reading import Said, digests
from ranking.judges.storing import Judged


def judge_of(run: Run, name: str) -> Judge:
    return Judge(
        project=run.project,
        name=name,
        source=Source.RUN,
        gives_grades=False,
        run_number=run.pk,
        model=run.model,
    )


def score_all(job: Job, order: Order, progress: Progress) -> Outcome:
    """Every reply is scored again, since a ranker may weigh one reply against the others of its list."""
    project, run = job.project, find_run(job.project, order["run"])
    progress.begin(_("Predicting"))
    seen: dict[str, tuple[int, dict[str, str]]] = {}

    def contents() -> Iterator[dict[str, object]]:
        for batch in item_batches(project.items.all()):
            for item in batch:
                seen[item.key] = item.pk, digests(item)
                yield {"id": item.key, **item.content}

    judgments = []
    for prediction in predict(run, contents(), progress):
        pk, texts = seen[prediction["id"]]
        judgments += [
            Judged(pk, key, texts[key], Said(score=score)) for key, score in prediction["scores"].items()
        ]
    taught = list(_trained_with(run))
    progress.begin(_("Saving"))
    judge = storing.appoint(judge_of(run, order["name"]), order["replace"], orderer(order))
    storing.teach(judge, taught)
    storing.store(judge, judgments)
    return outcome(judge)


RUN_TASK = Task("judge-run", GPU, score_all)


def _trained_with(run: Run) -> Iterator[int]:
    """Dev counts too: it chose the epoch and the settings."""
    if not run.snapshot or not run.spec.learns:
        return
    for split in (TRAIN, DEV):
        for keys in batched(row["id"] for row in stored_rows(f"{run.snapshot.folder}/{split}.jsonl")):
            yield from Item.objects.filter(project=run.project, key__in=keys).values_list("pk", flat=True)
