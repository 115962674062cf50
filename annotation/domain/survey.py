"""The figures of a project and of each annotator, gathered item by item."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from annotation.domain import Json
from annotation.domain.agreement import Coincidences, Mark, SpanOverlap

ENOUGH_TO_FLAG = 10
"""No one is flagged on fewer answers."""
RUSHING = 1 / 3
"""Of the time that the typical other annotator takes."""
ONE_ANSWER, WHERE_OTHERS_VARY = 0.98, 0.85


@dataclass(frozen=True)
class Observations:
    """One item's answers in terms that every kind shares. All are by annotator."""

    units: list[dict[str, str]]
    """The label given to each thing that is judged: a candidate, or the intent."""
    spans: dict[str, set[Mark]] = field(default_factory=dict)
    passes: set[str] = field(default_factory=set)


class _Tally:
    def __init__(self) -> None:
        self.answers = self.passes = 0
        self.labels: Counter[str] = Counter()
        self.labels_of_others: Counter[str] = Counter()
        self.coincidences, self.spans = Coincidences(), SpanOverlap()

    def figures(self, scale: Sequence[str], skips: int, seconds: Sequence[float]) -> Json:
        return {
            "answers": self.answers,
            "agreement": self.coincidences.figures(scale) | self.spans.figures(),
            "shares": {label: count / self.labels.total() for label, count in self.labels.most_common()},
            "pass_rate": self.passes / self.answers if self.answers else None,
            "skip_rate": skips / (skips + self.answers) if skips + self.answers else None,
            "seconds": median(seconds) if seconds else None,
        }

    def gives_one_answer(self) -> bool:
        """Where most things deserve one label, giving it every time proves nothing."""
        if self.answers < ENOUGH_TO_FLAG or not self.labels_of_others:
            return False
        [(label, count)] = self.labels.most_common(1)
        share_of_others = self.labels_of_others[label] / self.labels_of_others.total()
        return count >= ONE_ANSWER * self.labels.total() and share_of_others < WHERE_OTHERS_VARY


class Survey:
    def __init__(self) -> None:
        self.items = 0
        self.project = _Tally()
        self.people: dict[str, _Tally] = defaultdict(_Tally)

    def add(self, annotators: Sequence[str], seen: Observations) -> None:
        self.items += 1
        for name in annotators:
            for tally in (self.project, self.people[name]):
                tally.answers += 1
                tally.passes += name in seen.passes
        for unit in seen.units:
            labels = Counter(unit.values())
            self.project.labels.update(labels)
            self.project.coincidences.add_unit(labels)
            for name, label in unit.items():
                person = self.people[name]
                person.labels[label] += 1
                person.coincidences.add_voice(label, labels, weight=2)  # a pair holds two values
                for other, count in labels.items():
                    if count > (other == label):
                        person.labels_of_others[other] += count - (other == label)
        everyone = Counter(mark for marks in seen.spans.values() for mark in marks)
        for name, marks in seen.spans.items():
            for tally in (self.project, self.people[name]):
                tally.spans.add_voice(marks, everyone, len(seen.spans))

    def figures(
        self, scale: Sequence[str], skips: Mapping[str, int], seconds: Mapping[str, list[float]]
    ) -> Json:
        paces = {name: median(times) for name, times in seconds.items() if len(times) >= ENOUGH_TO_FLAG}
        annotators = {}
        for name in sorted({*self.people, *skips}):
            person = self.people[name]
            others = [pace for other, pace in paces.items() if other != name]
            annotators[name] = person.figures(scale, skips.get(name, 0), seconds.get(name, [])) | {
                "rushing": bool(name in paces and others and paces[name] < RUSHING * median(others)),
                "one_answer": person.gives_one_answer(),
            }
        all_seconds = [each for times in seconds.values() for each in times]
        whole = self.project.figures(scale, sum(skips.values()), all_seconds)
        return {"items": self.items, **whole, "annotators": annotators}
