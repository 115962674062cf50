"""The figures of a project and of each annotator, gathered item by item."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import median
from typing import TypeVar, final

from typing_extensions import TypedDict

from annotation.kinds.gold import Marks
from annotation.stats.agreement import Agreement, Coincidences, Mark, SpanOverlap

T = TypeVar("T")

ENOUGH_TO_JUDGE = 10
"""No one is flagged, or given a reliability, on fewer answers."""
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


class GoldMarks(TypedDict):
    right: int
    judged: int
    accuracy: float | None


class Conduct(TypedDict):
    """The figures that a project and an annotator both have."""

    answers: int
    with_suggestion: int
    agreement: Agreement
    gold: GoldMarks
    shares: dict[str, float]
    pass_rate: float | None
    skip_rate: float | None
    seconds: float | None


@final
class AnnotatorFigures(Conduct):
    """`seconds` is their median for an item."""

    reliability: float | None
    rushing: bool
    one_answer: bool


@final
class ProjectFigures(Conduct):
    """`seconds` is everyone's median for an item."""

    items: int
    annotators: dict[str, AnnotatorFigures]


class _Tally:
    def __init__(self) -> None:
        self.answers = self.passes = self.prompted = 0
        self.compared = 0  # answers that could be held against someone else's
        self.labels: Counter[str] = Counter()
        self.labels_of_all: dict[str, int] = defaultdict(int)  # on the same units, with their own
        self.coincidences, self.spans = Coincidences(), SpanOverlap()

    def add(self, person: "_Tally") -> None:
        """A project is the sum of its people, in which each pair comes twice. To F1 that is all the same."""
        self.answers += person.answers
        self.passes += person.passes
        self.prompted += person.prompted
        self.labels += person.labels
        self.coincidences.add_half_of(person.coincidences)
        self.spans.add(person.spans)

    def figures(self, scale: Sequence[str], skips: int, seconds: Sequence[float], gold: Marks) -> Conduct:
        total = self.labels.total()
        return {
            "answers": self.answers,
            "with_suggestion": self.prompted,
            "agreement": {**self.coincidences.figures(scale), **self.spans.figures()},
            "gold": {"right": gold.right, "judged": gold.judged, "accuracy": gold.accuracy},
            "shares": {label: count / total for label, count in self.labels.most_common()},
            "pass_rate": self.passes / self.answers if self.answers else None,
            "skip_rate": skips / (skips + self.answers) if skips + self.answers else None,
            "seconds": median(seconds) if seconds else None,
        }

    def reliability(self, agreement: Agreement) -> float | None:
        """The lower of α and span F1. As α allows for chance, giving the commonest label earns nothing."""
        alpha = (
            agreement["alpha_nominal"] if agreement["alpha_ordinal"] is None else agreement["alpha_ordinal"]
        )
        known = [each for each in (alpha, agreement["span_f1"]) if each is not None]
        return min(known) if known and self.compared >= ENOUGH_TO_JUDGE else None

    def gives_one_answer(self) -> bool:
        """Where most things deserve one label, giving it every time proves nothing."""
        of_others = Counter(self.labels_of_all) - self.labels
        if self.answers < ENOUGH_TO_JUDGE or not of_others:
            return False
        [(label, count)] = self.labels.most_common(1)
        others_vary = of_others[label] < WHERE_OTHERS_VARY * of_others.total()
        return count >= ONE_ANSWER * self.labels.total() and others_vary


class Survey:
    def __init__(self) -> None:
        self.items = 0
        self.people: dict[str, _Tally] = defaultdict(_Tally)

    @property
    def project(self) -> _Tally:
        whole = _Tally()
        for person in self.people.values():
            whole.add(person)
        return whole

    def add(self, annotators: Collection[str], seen: Observations, prompted: Collection[str] = ()) -> None:
        """Those who were `prompted` by a suggestion count everywhere but in agreement."""
        self.items += 1
        is_compared = len(annotators) - len(prompted) > 1
        for name in annotators:
            person = self.people[name]
            person.answers += 1
            person.passes += name in seen.passes
            person.prompted += name in prompted
            person.compared += is_compared and name not in prompted
        for unit in seen.units:
            self._add_unit(unit, prompted)
        spans = _without(prompted, seen.spans)
        if len(spans) > 1:
            everyone = _count(chain(*spans.values()))
            for name, marks in spans.items():
                self.people[name].spans.add_voice(marks, everyone, len(spans))

    def _add_unit(self, unit: Mapping[str, str], prompted: Collection[str]) -> None:
        labels, independent = _count(unit.values()), _without(prompted, unit)
        compared = _count(independent.values()) if prompted else labels
        for name, label in unit.items():
            person = self.people[name]
            person.labels[label] += 1
            for other, count in labels.items():
                person.labels_of_all[other] += count
            if name in independent and len(independent) > 1:
                person.coincidences.add_voice(label, compared, 2 / (len(independent) - 1))  # two to a pair

    def figures(
        self,
        scale: Sequence[str],
        skips: Mapping[str, int],
        seconds: Mapping[str, list[float]],
        gold: Mapping[str, Marks] | None = None,
    ) -> ProjectFigures:
        gold, rushing = gold or {}, _rushing(seconds)
        annotators: dict[str, AnnotatorFigures] = {}
        for name in sorted({*self.people, *skips, *gold}):
            person = self.people[name]
            own = person.figures(scale, skips.get(name, 0), seconds.get(name, []), gold.get(name, Marks()))
            annotators[name] = {
                **own,
                "reliability": person.reliability(own["agreement"]),
                "rushing": name in rushing,
                "one_answer": person.gives_one_answer(),
            }
        all_seconds = [each for times in seconds.values() for each in times]
        all_gold = Marks(*map(sum, zip(*gold.values(), strict=True)))
        whole = self.project.figures(scale, sum(skips.values()), all_seconds, all_gold)
        return {"items": self.items, **whole, "annotators": annotators}


def _count(things: Iterable[T]) -> dict[T, int]:
    """As a Counter, which takes several times as long to make for three things."""
    counts: dict[T, int] = {}
    for thing in things:
        counts[thing] = counts.get(thing, 0) + 1
    return counts


def _without(names: Collection[str], by_name: Mapping[str, T]) -> Mapping[str, T]:
    return {name: each for name, each in by_name.items() if name not in names} if names else by_name


def _rushing(seconds: Mapping[str, Sequence[float]]) -> set[str]:
    paces = {name: median(times) for name, times in seconds.items() if len(times) >= ENOUGH_TO_JUDGE}
    if len(paces) < 2:
        return set()
    # Whoever rushes is in the faster half, and leaving out any one of those gives the same median.
    of_others = median(sorted(paces.values())[1:])
    return {name for name, pace in paces.items() if pace < RUSHING * of_others}
