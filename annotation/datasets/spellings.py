"""One person or label under several spellings, as sheets and other tools leave them: mori, Mori, ｍｏｒｉ."""

import re
import unicodedata
from collections import Counter, defaultdict
from typing import Any

from annotation.core.problems import gettext_noop as _
from annotation.core.text import normalise
from annotation.datasets.records import Record
from annotation.files.formats import Notes
from annotation.kinds.records import Answer, Final
from annotation.projects.models import Project, SourceType
from annotation.quality.verdicts import annotator_names

_PEOPLE = ""  # beside the sorts of label
_MERGED = _("Spellings read as one name: {names}.")
_APART = _("Names that look alike, kept apart as they answer one item differently: {names}.")
_NEW = _("Labels that the project did not have. Check their spelling: {names}.")

# Invisible characters, and a space beside a Japanese letter, as in 山田 太郎.
_NO_DIFFERENCE = re.compile(r"[\u200b-\u200f\u2060\ufeff]|(?<=[^\0-\x7f]) | (?=[^\0-\x7f])")


def fold(name: str) -> str:
    return _NO_DIFFERENCE.sub("", normalise(name))


class Spellings:
    """Note every record, settle, and then respell them. Native records mean their names as they are."""

    def __init__(self, project: Project) -> None:
        self.project, self.formats, self.names = project, project.kind.formats, project.kind.names
        self.seen: dict[str, Counter[str]] = defaultdict(Counter)
        """How often each name occurs, by its sort."""
        self.native: set[tuple[str, str]] = set()
        self.folded: dict[str, str] = {}
        self.apart: set[str] = set()
        self.meant: dict[str, dict[str, str]] = defaultdict(dict)

    def note(self, record: Record) -> bool:
        """Whether it has a label that no record before it had."""
        answers, has_new_label = record.judgments.answers, False
        labels = [each for label in record.labels for each in self.formats.labels_in(label)]
        for sort, name in labels:
            has_new_label |= name not in self.seen[sort]
            self.seen[sort][name] += 1
        for name in answers:
            self.seen[_PEOPLE][name] += 1
        if record.is_native:
            self.native.update(labels, ((_PEOPLE, name) for name in answers))
        elif len(answers) > 1:
            self._note_differences(answers)
        return has_new_label

    @property
    def annotators(self) -> int:
        return len(self.seen[_PEOPLE])

    @property
    def labels(self) -> int:
        return sum(map(len, self.seen.values())) - self.annotators

    def _note_differences(self, answers: dict[str, Answer]) -> None:
        self.folded |= {name: fold(name) for name in answers if name not in self.folded}
        so_far: dict[str, Answer] = {}
        for name, answer in answers.items():
            try:
                so_far[self.folded[name]] = _together(so_far.get(self.folded[name]), answer)
            except ValueError:
                self.apart.add(self.folded[name])

    def settle(self, notes: Notes) -> None:
        known = self._known()
        alike: dict[tuple[str, str], list[str]] = defaultdict(list)
        seen = [(sort, name) for sort, names in self.seen.items() for name in names]
        for sort, name in dict.fromkeys([*sorted(known), *seen]):
            alike[sort, fold(name)].append(name)
        for (sort, folded), names in alike.items():
            fixed = [name for name in names if (sort, name) in known]
            if len(names) == 1 or not (free := names[len(fixed) :]):
                continue
            if sort == _PEOPLE and folded in self.apart:
                notes.add(_APART, " / ".join(names))
                continue
            # Where the project tells two apart, a third spelling might be either.
            meant = fixed[0] if len(fixed) == 1 else max(free, key=lambda name: self._merit(sort, name))
            if others := [name for name in free if name != meant]:
                self.meant[sort] |= dict.fromkeys(others, meant)
                notes.add(_MERGED, f"{meant} ({' / '.join(others)})")

    def name_new_labels(self, notes: Notes) -> None:
        """Once settled. In a file of corrections, a new label is likely to be a slip."""
        if self.names and self.project.pk:
            known = self.names.labels_of(self.project, with_former=True)
            seen = {(sort, name) for sort, names in self.seen.items() if sort != _PEOPLE for name in names}
            if new := sorted(name for sort, name in seen - known if name not in self.meant.get(sort, ())):
                notes.add(_NEW, *new)

    def _known(self) -> set[tuple[str, str]]:
        if not (project := self.project).pk:
            return self.native
        accounts = set(project.members.filter(source=SourceType.PERSON).values_list("name", flat=True))
        # An imported name is never matched to an account, but an export has the accounts' names too.
        people = set(annotator_names(project).values()) - (accounts - self.seen[_PEOPLE].keys())
        people.update(project.members.filter(source=SourceType.IMPORTED).values_list("name", flat=True))
        labels = self.names.labels_of(project, with_former=True) if self.names else set()
        return self.native | labels | {(_PEOPLE, name) for name in people}

    def _merit(self, sort: str, name: str) -> tuple[bool, int]:
        is_plain = name == unicodedata.normalize("NFKC", name).strip() and name.isprintable()
        return is_plain, self.seen[sort][name]

    def respell(self, record: Record) -> Record:
        if self.meant and not record.is_native:
            said, people, answers = record.judgments, self.meant[_PEOPLE], dict[str, Answer]()
            for spelling, answer in said.answers.items():
                name = people.get(spelling, spelling)
                answers[name] = _together(answers.get(name), self._respelled(answer))
            said.answers, said.final = answers, said.final and self._respelled(said.final)
        return record

    def _respelled(self, label: Answer | Final) -> Answer | Final:
        return self.names.respelled(label, self.meant) if self.names else label


def _together(one: Any, other: Any) -> Any:
    """Two answers that fill each other's gaps, as one. A ValueError if they differ anywhere else."""
    if one is None or other is None or one == other:
        return other if one is None else one
    if isinstance(one, dict):
        return {name: _together(one.get(name), other.get(name)) for name in one | other}
    if isinstance(one, list):
        return [_together(*pair) for pair in zip(one, other, strict=True)]
    raise ValueError(one, other)
