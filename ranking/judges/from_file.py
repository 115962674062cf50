"""A judge whose grades or scores were made elsewhere."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from annotation.core.batches import batched
from annotation.core.problems import Problem, located, storable
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import Name, Shape, validate
from annotation.files import sources
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import DEFAULT, Job
from annotation.privacy.pseudonyms import name_behind, prediction_behind
from annotation.projects.models import Item, Project
from ranking.domain.records import Grade
from ranking.judges import storing
from ranking.judges.models import Judge, Source
from ranking.judges.orders import Order, Outcome, orderer, outcome
from ranking.judges.reading import Said, digests
from ranking.judges.storing import Judged


class _Line(Shape):
    id: Name
    grades: dict[str, Grade | None] | None = None
    scores: dict[str, Annotated[float, Field(ge=-1e15, le=1e15)] | None] | None = None
    trained_on: bool = False

    def said(self) -> dict[str, Said]:
        if self.grades is not None:
            return {key: Said(grade or "") for key, grade in self.grades.items()}
        if self.scores is not None:
            return {key: Said(score=score) for key, score in self.scores.items()}
        raise Problem("Each line needs “grades” or “scores”.")


@dataclass
class _Contents:
    gives_grades: bool | None = None
    judgments: dict[tuple[int, str], Judged] = field(default_factory=dict)
    taught: set[int] = field(default_factory=set)

    def add(self, line: _Line, item: Item) -> None:
        said, texts, has_grades = line.said(), digests(item), line.grades is not None
        if self.gives_grades not in (None, has_grades):
            raise Problem("Some lines have grades and others scores. A judge gives one or the other.")
        self.gives_grades = has_grades
        for key, each in said.items():
            if key not in texts:
                raise Problem("The item has no candidate with the id “{id}”.", id=storable(key[:40]))
            judged = Judged(item.pk, key, texts[key], each)
            if self.judgments.setdefault((item.pk, key), judged) != judged:
                raise Problem("An earlier line judges the candidate “{id}” otherwise.", id=key)
        if line.trained_on:
            self.taught.add(item.pk)


def _read(project: Project, source: sources.Source, progress: Progress) -> _Contents:
    contents = _Contents()
    for batch in batched(source.records()):
        progress.report()
        lines: dict[tuple[int, int], _Line] = {}
        for at, (number, raw) in enumerate(batch):
            with located(line=number):
                line = lines[number, at] = validate(_Line, prediction_behind(project, raw))
            line.id = name_behind(project, line.id)
        named = Item.objects.filter(project=project, key__in=[line.id for line in lines.values()])
        items = {item.key: item for item in named}
        for (number, _at), line in lines.items():
            with located(line=number):
                if line.id not in items:
                    raise Problem("The project has no item with the id “{id}”.", id=line.id)
                contents.add(line, items[line.id])
    if not contents.judgments:
        raise Problem("The file holds no judgment.")
    return contents


def take_in(job: Job, order: Order, progress: Progress) -> Outcome:
    """The whole file is checked before anything is stored."""
    progress.begin(_("Reading"))
    with storage.as_sources(order["files"]) as [source], located(file=source.name):
        contents = _read(job.project, source, progress)
    progress.begin(_("Saving"))
    wanted = Judge(
        project=job.project, name=order["name"], source=Source.FILE, gives_grades=bool(contents.gives_grades)
    )
    judge = storing.appoint(wanted, order["replace"], orderer(order))
    storing.teach(judge, contents.taught)
    storing.store(judge, contents.judgments.values())
    return outcome(judge)


FILE_TASK = Task("judge-file", DEFAULT, take_in)
