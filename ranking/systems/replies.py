"""Reading the replies that name a system, with people's grades and a judge's, into one table."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotation.core import Json
from annotation.jobs.attempts import Progress
from annotation.projects.models import Item, Project, SourceType
from annotation.quality.models import Decision
from annotation.quality.verdicts import gather_all, verdict_of
from ranking.domain import consensus
from ranking.domain.finals import grade_of
from ranking.domain.leaderboard import SCORE, Replies
from ranking.domain.rules import GRADES, Rules
from ranking.domain.scores import ballots, finals_of
from ranking.domain.systems import compares
from ranking.domain.types import Graded
from ranking.judges.models import Judge, Source
from ranking.judges.reading import Said, all_said, taught_items
from ranking.systems import sampling

SPLIT, META, REPLY_META = "split", "meta.", "reply."
"""A field to slice by is the split, or one of these before a name in a context's or a reply's metadata."""

_MISSING = (nan,) * 4
_MOST_FIELDS = 100


@dataclass
class Reading:
    replies: Replies
    voters: list[Counter[str]]
    """For each system: how many of its votes each person gave."""
    values: list[str | float | None]
    """For each reply: what it has in the field to slice by."""
    fields: list[str]
    """Those that it could be sliced by."""
    items: list[int]
    """The item of each context."""
    came_later: np.ndarray
    """For each context: whether it was imported after grading began. It is only read with a judge."""
    counts: Counter[str]
    """Of replies: `short` of votes, with `picked` votes, with a `final` label, and `judged`."""


def read_replies(project: Project, progress: Progress, judge: Judge | None = None, by: str = "") -> Reading:
    """With a judge, only the votes of the random part are read."""
    reader, total = _Reader(project, judge, by), project.items.count()
    for done, (item, judgments) in enumerate(gather_all(project, _with_systems(project))):
        if done % 500 == 0:
            progress.report(fraction=min(1, done / max(total, 1)))
        if compares(judgments.content):
            reader.add(item, judgments)
    return reader.reading()


class _Reader:
    def __init__(self, project: Project, judge: Judge | None, by: str) -> None:
        self.rules, self.by, self.picked = project.rules, by, sampling.picked_votes(project)
        self.judged = _Judged(project, judge) if judge else None
        self.sources = dict(Decision.objects.filter(item__project=project).values_list("item", "source"))
        # Copies share their votes, so they are no more evidence than one dialogue.
        self.groups = dict(
            project.items.exclude(copy_of=None).values_list("copy_of", "copy_of__group_digest")
        )
        self.places, self.numbers = (
            array("q"),
            array("d"),
        )  # far smaller than lists, for half a million replies
        self.systems, self.dialogues = dict[str, int](), dict[str, int]()
        self.voters: dict[str, Counter[str]] = defaultdict(Counter)
        self.values, self.items = list[str | float | None](), list[int]()
        self.later, self.came_later = sampling.later_imports(project) if judge else set(), list[bool]()
        self.fields, self.counts = Counter[str](), Counter[str]()

    def add(self, item: Item, judgments: Graded) -> None:
        holder = item.copy_of_id or item.pk
        picked, cast = self.picked.get(holder, set()), ballots(judgments)
        judgments = _of_people(judgments, self.sources.get(item.pk), picked if self.judged else None)
        labels = verdict_of(item, judgments, consensus.merge, self.rules).label["candidates"]
        votes, finals = ballots(judgments) if picked else cast, finals_of(judgments)
        dialogue = self.dialogues.setdefault(self.groups.get(holder, item.group_digest), len(self.dialogues))
        shared = {SPLIT: item.split} | _scalars(META, item.envelope["meta"])
        for candidate in (each for each in judgments.content["candidates"] if "system" in each):
            key, name = candidate["id"], candidate["system"]
            people: tuple[float, ...] = (*_MISSING, nan)
            voters: list[str] = []
            if key in finals:
                people = (labels[key]["score"], *_one_hot(grade_of(finals[key], self.rules)), nan)
                self.counts["final"] += 1
            elif key in labels or (self.judged and votes[key]):  # one vote is enough to correct a judge
                people = _of_votes(list(votes[key].values()), self.rules)
                voters = list(votes[key]) if holder == item.pk else []  # a copy's were cast once
            elif votes[key]:
                self.counts["short"] += 1
            self.counts["picked"] += not picked.isdisjoint(cast[key])
            self.voters[name].update(voters)
            self.places.extend(
                (self.systems.setdefault(name, len(self.systems)), len(self.items), dialogue, len(voters))
            )
            self.numbers.extend((*people, *(self.judged.of(item, key) if self.judged else _MISSING)))
            described = shared | _scalars(REPLY_META, candidate.get("meta"))
            self.fields.update(described.keys())
            self.values.append(described.get(self.by))
        self.items.append(item.pk)
        self.came_later.append(item.origin_id in self.later)

    def reading(self) -> Reading:
        system, context, dialogue, votes = np.frombuffer(self.places, np.int64).reshape(-1, 4).T
        people, noise, judge = np.split(np.frombuffer(self.numbers).reshape(-1, 9), [4, 5], axis=1)
        self.counts["judged"] = int(np.isfinite(judge[:, SCORE]).sum())
        scores = np.append(
            people[:, SCORE], list(self.rules.weights.values())
        )  # an imported one may lie outside
        scale = (float(np.nanmin(scores)), float(np.nanmax(scores)))
        names, said = list(self.systems), judge if self.judged else None
        replies = Replies(names, scale, system, context, dialogue, people, votes, noise[:, 0], said)
        fields = sorted(name for name, _ in self.fields.most_common(_MOST_FIELDS))
        voters, came_later = [self.voters[name] for name in names], np.array(self.came_later, bool)
        return Reading(replies, voters, self.values, fields, self.items, came_later, self.counts)


def _with_systems(project: Project) -> QuerySet[Item]:
    """Or a few more. It spares a project that has no systems from being read."""
    return project.items.alias(written=Cast("content", TextField())).filter(written__contains='"system":')


def _of_people(judgments: Graded, source: str | None, picked: set[str] | None) -> Graded:
    """Without a final label that a model or a rule gave, and without the votes of these people."""
    if picked:
        judgments = sampling.without_picked(judgments, picked)
    # A reviewer chooses what to look at, so their label alone does not bring an item into the random part.
    is_chosen = source == SourceType.PERSON and picked is not None and not judgments.answers
    if is_chosen or source in (SourceType.MODEL, SourceType.RULE):
        return replace(judgments, final=None)
    return judgments


def _of_votes(grades: list[str], rules: Rules) -> tuple[float, ...]:
    """The score, each grade's share, and the variance of the votes."""
    count, weights = len(grades), list(map(rules.weights.__getitem__, grades))
    score = sum(weights) / count
    noise = sum((weight - score) ** 2 for weight in weights) / (count - 1) if count > 1 else nan
    return score, *(grades.count(grade) / count for grade in GRADES), noise


def _one_hot(given: str) -> Iterator[float]:
    return (float(grade == given) for grade in GRADES)


def _scalars(prefix: str, meta: Json | None) -> dict[str, str | float]:
    return {
        prefix + name: json.dumps(value) if isinstance(value, bool) else value
        for name, value in (meta or {}).items()
        if isinstance(value, str | int | float)
    }


class _Judged:
    """A judge's numbers, less those for what it has learned from: there it seems better than it is."""

    def __init__(self, project: Project, judge: Judge) -> None:
        self.weights = project.rules.weights
        self.said = {item.pk: said for item, said in all_said(judge)}
        taught = taught_items(judge)
        rows = Item.objects.filter(project=project).values_list("pk", "group_digest", "split")
        learned = [(group, split) for pk, group, split in rows if pk in taught]
        self.groups = {group for group, _ in learned}
        # A run learns from a split's labelled items. To drop only those would leave the rest unlike the part.
        self.splits = {split for _, split in learned} if judge.source == Source.RUN else set()

    def of(self, item: Item, key: str) -> tuple[float, ...]:
        said = self.said.get(item.pk, {}).get(key, Said())
        if said.is_missing or item.group_digest in self.groups or item.split in self.splits:
            return _MISSING
        if said.score is not None:
            return said.score, said.score, nan, -said.score  # a score says little of △, which lies between
        return self.weights[said.grade], *_one_hot(said.grade)
