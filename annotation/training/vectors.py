"""Making and finding named word vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TypedDict

from django.core.files import File
from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils.crypto import get_random_string

from annotation.core import Json
from annotation.core.child_messages import VectorsRequest
from annotation.core.options import parse_options
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.text import check_text
from annotation.core.tokens import words
from annotation.files.corpora import read_corpus
from annotation.files.general_vectors import is_japanese
from annotation.files.sources import Source
from annotation.files.word2vec_files import read_word2vec
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import GPU, Job
from annotation.jobs.storage import StoredFile
from annotation.kinds.records import Row
from annotation.kinds.vector_params import PRESETS, VectorParams
from annotation.privacy.screening import choices_of
from annotation.projects.models import Project
from annotation.training.child import run_child
from annotation.training.models import Run, Vectors

MAX_ADDED_WORDS = 300_000  # a model's bundle carries them all


def vectors_for(project: Project | None) -> QuerySet[Vectors]:
    return Vectors.objects.filter(Q(project=project) | Q(project=None))


def find_vectors(name: str, project: Project | None) -> Vectors:
    usable = vectors_for(project)
    if vectors := usable.filter(name=name).order_by(F("project").asc(nulls_last=True)).first():
        return vectors
    known = ", ".join(usable.values_list("name", flat=True)) or "—"
    raise Problem("There are no word vectors named “{name}”. There are: {known}.", name=name, known=known)


def require_free_name(name: str, project: Project | None) -> None:
    with located(field="name"):
        check_text(name, limit=100)
    if vectors_for(project).filter(name=name).exists():
        raise _name_taken(name)


def train_vectors(
    name: str,
    corpora: Sequence[Source],
    params: VectorParams,
    seed: int,
    progress: Progress,
    project: Project | None = None,
) -> Vectors:
    require_free_name(name, project)
    texts = (turn for source in corpora for dialogue in read_corpus(source) for turn in dialogue.turns)
    shown = map(choices_of(project).mask, texts) if project else texts
    return _train(Vectors(project=project, name=name), shown, params, seed, progress)


def vectors_for_study(run: Run, training_rows: Sequence[Row], progress: Progress) -> Vectors | None:
    """For a study that has none: an earlier run's, or new ones from train unless the general ones serve."""
    if made := Vectors.objects.filter(run__study=run.study).first():
        return made
    project = run.project
    texts = dict.fromkeys(text for row in training_rows for text in project.kind.texts(row))
    if run.params.get("general_vectors") and is_japanese(list(texts)):
        return None
    params = parse_options(VectorParams, {**PRESETS[run.preset], "min_count": 1})
    name = f"train-{get_random_string(6).lower()}"
    return _train(Vectors(project=project, name=name), texts, params, 0, progress)


def _train(
    vectors: Vectors, texts: Iterable[str], params: VectorParams, seed: int, progress: Progress
) -> Vectors:
    with storage.scratch() as folder:
        corpus, output = folder / "corpus.txt", folder / "vectors"
        progress.begin(_("Tokenising"))
        with corpus.open("w", encoding="utf-8") as file:
            for text in texts:
                progress.report()
                file.write(" ".join(words(text)) + "\n")
        request: VectorsRequest = {
            "action": "vectors",
            "params": asdict(params),
            "seed": seed,
            "corpus": str(corpus),
            "output": str(output),
        }
        summary = run_child(request, folder, progress)
        vectors.words, vectors.size = summary["words"], summary["size"]
        vectors.params = asdict(params) | {"seed": seed}
        return _keep(vectors, output)


def add_vectors(
    name: str, source: Source, max_words: int, progress: Progress, project: Project | None = None
) -> Vectors:
    require_free_name(name, project)
    progress.begin(_("Reading"))
    read, is_cut = read_word2vec(source, max_words)
    count, size = read.table.shape
    params = {"file": Path(source.name).name, "max_words": max_words, "cut": is_cut}
    with storage.scratch() as folder:
        read.save(folder)
        return _keep(Vectors(project=project, name=name, words=count, size=size, params=params), folder)


def _keep(vectors: Vectors, folder: Path) -> Vectors:
    vectors.folder = storage.new_name("vectors")
    storage.store(folder, vectors.folder)
    try:
        with transaction.atomic():
            vectors.save()
    except IntegrityError:
        raise _name_taken(vectors.name) from None
    return vectors


def _name_taken(name: str) -> Problem:
    return Problem(
        "Word vectors named “{name}” exist already, and runs may rely on them. Choose another name.",
        name=name,
    )


class NewVectors(TypedDict):
    name: str
    files: list[StoredFile]
    params: Json | None


def queue_vectors(project: Project, name: str, files: Iterable[File], params: Json | None) -> Job:
    """Train on the files with `params`; or with none, add the one word2vec file."""
    payload: NewVectors = {"name": name, "files": list(map(storage.receive, files)), "params": params}
    return VECTORS_TASK.start(project, payload)


def make_vectors(job: Job, payload: NewVectors, progress: Progress) -> dict[str, int]:
    name, params = payload["name"], payload["params"]
    with storage.as_sources(payload["files"]) as sources:
        if params is None:
            vectors = add_vectors(name, sources[0], MAX_ADDED_WORDS, progress, job.project)
        else:
            vectors = train_vectors(
                name, sources, parse_options(VectorParams, params), 0, progress, job.project
            )
    return {"vectors": vectors.pk}


VECTORS_TASK = Task("vectors", GPU, make_vectors)
