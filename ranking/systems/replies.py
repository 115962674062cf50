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
from annotation.kinds.judgments import Verdict
from annotation.projects.models import Item, Project, SourceType
from annotation.quality.models import Decision
from annotation.quality.verdicts import gather_all, verdict_of
from ranking.domain import consensus
from ranking.domain.finals import grade_of
from ranking.domain.leaderboard import SCORE, Replies
from ranking.domain.rules import GRADES, Rules
from ranking.domain.scores import ballots, finals_of
from ranking.domain.systems import compares
from ranking.domain.types import Graded, Label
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
    counts: Counter[str]
    """Of replies: `short` of votes, with `picked` votes, with a `final` label, and `judged`."""


def read_replies(project: Project, progress: Progress, judge: Judge | None = None, by: str = "") -> Reading:
    """With a judge, only the votes of the random part are read."""
    rules, picked, total = project.rules, sampling.picked_votes(project), project.items.count()
    sources = dict(Decision.objects.filter(item__project=project).values_list("item", "source"))
    grades = _Judged(project, judge) if judge else None
    numbers, systems, dialogues = array("d"), dict[str, int](), dict[str, int]()
    voters: dict[str, Counter[str]] = defaultdict(Counter)
    values, items, fields, counts = list[str | float | None](), list[int](), Counter[str](), Counter[str]()
    # Copies share their votes, so they are no more evidence than one dialogue.
    groups = dict(project.items.exclude(copy_of=None).values_list("copy_of", "copy_of__group_digest"))
    for done, (item, judgments) in enumerate(gather_all(project, _with_systems(project))):
        if done % 500 == 0:
            progress.report(fraction=min(1, done / total) if total else None)
        if not compares(judgments.content):
            continue
        holder = item.copy_of_id or item.pk
        judgments = _of_people(judgments, sources.get(holder), picked.get(holder, set()) if judge else None)
        verdict: Verdict[Label] = verdict_of(item, judgments, consensus.merge, rules)
        votes, finals, envelope = ballots(judgments), finals_of(judgments), item.envelope
        dialogue = dialogues.setdefault(groups.get(holder, item.group_digest), len(dialogues))
        shared = {SPLIT: item.split} | _scalars(META, envelope["meta"])
        for candidate in judgments.content["candidates"]:
            if "system" not in candidate:
                continue
            key, name = candidate["id"], candidate["system"]
            label, own = verdict.label["candidates"].get(key), votes[key]
            people, count, noise = _MISSING, 0, nan
            if label and key in finals:
                people = (label["score"], *_one_hot(grade_of(finals[key], rules)))
                counts["final"] += 1
            elif label:
                people, noise = _of_votes(list(own.values()), rules)
                if holder == item.pk:  # a copy's votes were cast once
                    count = len(own)
                    voters[name].update(own.keys())
                counts["picked"] += not picked.get(holder, set()).isdisjoint(own)
            elif own:
                counts["short"] += 1
            said = grades.of(item, key) if grades else _MISSING
            numbers.extend(
                (systems.setdefault(name, len(systems)), len(items), dialogue, count, noise, *people, *said)
            )
            described = shared | _scalars(REPLY_META, candidate.get("meta"))
            fields.update(described.keys())
            values.append(described.get(by))
        items.append(item.pk)
    table = np.frombuffer(numbers).reshape(-1, 13)
    system, context, dialogue_of, cast = table[:, :4].astype(int).T
    people_said, judge_said = table[:, 5:9], table[:, 9:]
    counts["judged"] = int(np.isfinite(judge_said[:, SCORE]).sum())
    scores = np.append(
        people_said[:, SCORE], [rules.weight_x, rules.weight_o]
    )  # an imported one may lie outside
    scale = (float(np.nanmin(scores)), float(np.nanmax(scores)))
    replies = Replies(
        list(systems),
        scale,
        system,
        context,
        dialogue_of,
        people_said,
        cast,
        table[:, 4],
        judge_said if judge else None,
    )
    common = sorted(name for name, _ in fields.most_common(_MOST_FIELDS))
    return Reading(replies, [voters[name] for name in systems], values, common, items, counts)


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


def _of_votes(grades: list[str], rules: Rules) -> tuple[tuple[float, ...], float]:
    """The score with each grade's share, and the variance of the votes."""
    count, weights = len(grades), [rules.weights[grade] for grade in grades]
    score = sum(weights) / count
    noise = sum((weight - score) ** 2 for weight in weights) / (count - 1) if count > 1 else nan
    return (score, *(grades.count(grade) / count for grade in GRADES)), noise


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
