"""A data set's card. It holds counts of the very items that go with it, and names no one.

It is in English, as a hub's readers expect.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import yaml

from annotation.core import Json
from annotation.core.options import options_of
from annotation.core.splits import DEV, SPLITS
from annotation.core.tables import Cell, Table
from annotation.kinds.judgments import Status
from annotation.kinds.survey import Survey
from annotation.projects.models import Project, SourceType
from annotation.quality.filtering import ItemFilter
from annotation.quality.verdicts import Merged
from annotation.stats.agreement import Coefficient

TRACE = "trace"

_VOTES = "votes"
_SOURCES = {
    _VOTES: "merged from annotators' answers",
    SourceType.PERSON.value: "set by a reviewer",
    SourceType.IMPORTED.value: "imported as final, so how it was made is not recorded",
    SourceType.RULE.value: "set for many items at once by a rule",
    SourceType.MODEL.value: "model-labelled: a model's prediction, accepted in bulk",
}
_FIGURES: dict[Coefficient, str] = {
    "alpha_nominal": "Krippendorff's α, nominal",
    "alpha_ordinal": "Krippendorff's α, ordinal",
    "fleiss_kappa": "Fleiss' κ",
    "span_f1": "Pairwise span F1",
}


class Scope(NamedTuple):
    project: Project
    wanted: ItemFilter
    method: str


class Trace(NamedTuple):
    """What a record was made from. Its item has `final_source`."""

    scope: Scope
    merged: Merged


def hub_name(split: str) -> str:
    return "validation" if split == DEV else split


def file_of(split: str) -> str:
    return f"data/{hub_name(split)}-00000-of-00001.parquet"


class Card:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.kind = scope, scope.project.kind
        self.about = self.kind.formats.DATASET
        self.survey = Survey()
        self.items: Counter[tuple[str, Status, str | None]] = Counter()
        self.labels: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, record: Json, merged: Merged) -> str | None:
        """Count an item, and tell where its label is from."""
        item, judgments, verdict = merged
        source = vars(item)["final_source"] if judgments.final else None
        if not source and self.about.has_label(record):
            source = _VOTES
        self.items[record["split"], verdict.status, source] += 1
        labels = self.labels[record["split"]]
        for label in self.about.labels_in(record):
            labels[label] += 1
        if judgments.answers:
            self.survey.add(judgments.answers, self.kind.consensus.observe(judgments), judgments.prompted)
        return source

    @property
    def splits(self) -> list[str]:
        return [split for split in SPLITS if split in self.labels]

    def text(self) -> str:
        files = [{"split": hub_name(split), "path": file_of(split)} for split in self.splits]
        front = {
            "pretty_name": self.scope.project.slug,
            "task_categories": list(self.about.TASKS),
            "tags": ["marubatsu", *["synthetic"] * self.scope.project.synthetic],
            "configs": [{"config_name": "default", "data_files": files}],
        }
        sections = [self._opening(), self._sizes(), self._labelling(), self._agreement(), self._models()]
        body = "\n\n".join(part.strip() for section in [*sections, self._labels()] for part in section)
        return f"---\n{yaml.safe_dump(front, allow_unicode=True, sort_keys=False)}---\n\n{body}\n"

    def _opening(self) -> Iterator[str]:
        project, wanted, _method = self.scope
        yield f"# `{project.slug}`"
        yield f"{self.about.SUMMARY} Exported from marubatsu."
        if project.synthetic:
            yield "**This is synthetic demo data.** A program wrote its texts and simulated its annotators."
        if wanted.query:
            yield "These items are a part of their project. Every figure here is of this part alone."
        yield '```python\nfrom datasets import load_dataset\n\ndata = load_dataset("path/to/folder")\n```'
        yield "## Fields"
        fields = {
            "id": "The item's id",
            "group": "What belongs together, such as a dialogue",
            "meta": "Metadata, as JSON text",
            **self.about.FIELDS,
            "label_source": "Where the label is from; see “How it was labelled”",
        }
        yield "\n".join(f"- `{name}`: {meaning}." for name, meaning in fields.items())
        yield "An empty field is not labelled, or does not apply. Annotators are numbered, not named."

    def _sizes(self) -> Iterator[str]:
        rows: dict[str, Counter[str]] = {"All items": Counter()}
        rows |= {status.value.capitalize(): Counter() for status in Status}
        for (split, status, _source), count in self.items.items():
            rows["All items"][split] += count
            rows[status.value.capitalize()][split] += count
        yield "## Sizes"
        yield self._by_split("Items", rows)
        yield "A waiting item has too few answers so far. On a disputed one, the annotators have no majority."

    def _labelling(self) -> Iterator[str]:
        project, _wanted, method = self.scope
        rows: dict[str, Counter[str]] = defaultdict(Counter)
        for (split, _status, source), count in self.items.items():
            rows[f"{source}: {_SOURCES[source]}" if source else "no label"][split] += count
        yield "## How it was labelled"
        yield self._by_split("Items by the source of their label", rows)
        if not (answers := self.survey.project.answers):
            yield "No annotator's own answers are recorded."
            return
        yield (
            f"Annotators: {len(self.survey.people):,}. Answers: {answers:,}, on {self.survey.items:,} items. "
            "An answer is what one annotator said about one item. Items with the very same text may share "
            "their answers: the first has them, and the others name it in `copy_of`."
        )
        weights = (
            "Every annotator counts the same." if method == "plain" else "Reliable annotators weigh more."
        )
        yield f"{self.kind.analysis.MERGE_RULE} {weights}"
        settings = [
            [option.label, str(getattr(project.rules, name))]
            for name, option in options_of(self.kind.rules).items()
        ]
        settings.insert(0, ["People per item, by default", str(project.overlap)])
        yield Table("settings", "The project's settings", ["", "Value"], settings).markdown()

    def _agreement(self) -> Iterator[str]:
        figures = self.survey.figures(list(self.kind.scale), {}, {})["agreement"]
        yield "## Agreement"
        rows: list[list[Cell | str]] = [
            [caption, Cell(f"{figures[name]:.3f}", numbers={"": figures[name]})]
            for name, caption in _FIGURES.items()
            if figures[name] is not None
        ]
        if rows:
            yield Table("agreement", "Between annotators, over all splits", ["", "Value"], rows).markdown()
        elif figures["reason"]:
            yield figures["reason"]

    def _models(self) -> Iterator[str]:
        labelled = sum(count for (*_, source), count in self.items.items() if source == SourceType.MODEL)
        yield "## What is model-labelled"
        yield "\n".join(
            [
                f"- Model-labelled items, whose `label_source` is `model`: {labelled:,}.",
                f"- Answers given with a suggestion in view: {self.survey.project.prompted:,}. "
                "They count towards labels, but not in the agreement.",
                "- No grade of a model that judges, and no suggestion, is in these files.",
                "- Imported labels and answers are as their files gave them. A model may have made them.",
            ]
        )

    def _labels(self) -> Iterator[str]:
        sorts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for split, labels in self.labels.items():
            for (sort, name), count in labels.items():
                sorts[sort][name][split] = count
        yield "## Labels"
        for sort, rows in sorted(sorts.items()):
            commonest = sorted(rows.items(), key=lambda row: (-row[1].total(), row[0]))
            yield self._by_split(sort, dict(commonest))
        if not sorts:
            yield "No item has a label yet."

    def _by_split(self, title: str, rows: Mapping[str, Counter[str]]) -> str:
        def cells(counts: Counter[str]) -> list[Cell]:
            numbers = [*(counts[split] for split in self.splits), counts.total()]
            return [Cell(f"{number:,}", numbers={"": number}) for number in numbers]

        columns = ["", *map(hub_name, self.splits), "all"]
        return Table("", title, columns, [[name, *cells(counts)] for name, counts in rows.items()]).markdown()
