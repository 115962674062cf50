"""Named word vectors."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import IntegrityError

from annotation.domain.corpora import read_corpus
from annotation.domain.files import Source
from annotation.domain.problems import Problem, located
from annotation.domain.problems import gettext_noop as _
from annotation.domain.text import check_text
from annotation.domain.tokens import words
from annotation.domain.vector_params import VectorParams
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.training.child import run_child
from annotation.training.models import Vectors


def train_vectors(
    name: str, corpora: Sequence[Source], params: VectorParams, seed: int, progress: Progress
) -> Vectors:
    with located(field="name"):
        check_text(name, limit=100)
    if Vectors.objects.filter(name=name).exists():
        raise _name_taken(name)
    with storage.scratch() as folder:
        corpus, output = folder / "corpus.txt", folder / "vectors"
        progress.begin(_("Tokenising"))
        with corpus.open("w", encoding="utf-8") as file:
            for source in corpora:
                for turns in read_corpus(source):
                    progress.report()
                    file.writelines(" ".join(words(turn)) + "\n" for turn in turns)
        request = {
            "action": "vectors",
            "params": asdict(params),
            "seed": seed,
            "corpus": corpus,
            "output": output,
        }
        summary = run_child(request, folder, progress)
        stored = storage.new_name("vectors")
        storage.store(output, stored)
    try:
        return Vectors.objects.create(
            name=name,
            folder=stored,
            words=summary["words"],
            size=summary["size"],
            params=asdict(params) | {"seed": seed},
        )
    except IntegrityError:
        raise _name_taken(name) from None


def find_vectors(name: str) -> Vectors:
    if vectors := Vectors.objects.filter(name=name).first():
        return vectors
    known = ", ".join(Vectors.objects.values_list("name", flat=True)) or "—"
    raise Problem("There are no word vectors named “{name}”. There are: {known}.", name=name, known=known)


def _name_taken(name: str) -> Problem:
    return Problem(
        "Word vectors named “{name}” exist already, and runs may rely on them. Choose another name.",
        name=name,
    )
