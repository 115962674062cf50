"""Two runs on the same items under the same labels: what changed, and whether that could be chance."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from typing_extensions import TypedDict

from annotation.evaluation.trials import Trial, snapshot_of, trial
from annotation.kinds.analysis import Figure, Key
from annotation.privacy.showing import Veil
from annotation.stats.significance import TAIL, Difference, Estimate, paired
from annotation.training.models import Run

Verdict = Literal["better", "worse", "unclear"]


class ComparedFigure(TypedDict):
    first: Estimate
    second: Estimate
    difference: Difference
    """The second less the first."""
    verdict: Verdict


class ComparedRuns(TypedDict):
    """A comparison as the API and the command give it."""

    first: int
    second: int
    snapshot: str
    figures: dict[str, ComparedFigure]
    by_label: dict[str, dict[str, ComparedFigure]]
    also_in_train: list[str]
    split: str
    items: int
    dialogues: int
    left_out: int
    changed: int
    fixed: list[str]
    """The ids that only the second run gets right."""
    broken: list[str]


@dataclass(frozen=True)
class Change:
    """One figure of two runs."""

    key: Key
    figure: Figure
    first: Estimate
    second: Estimate
    difference: Difference

    @property
    def verdict(self) -> Verdict:
        """The second run is `better` or `worse`; it is `unclear` if the test or the interval leaves doubt."""
        low, high, p = self.difference["low"], self.difference["high"], self.difference["p"]
        if low is None or high is None or p is None or low <= 0 <= high or p >= 2 * TAIL:
            return "unclear"
        return "better" if (low > 0) != self.figure.is_fault else "worse"

    def to_json(self) -> ComparedFigure:
        return {
            "first": self.first,
            "second": self.second,
            "difference": self.difference,
            "verdict": self.verdict,
        }


@dataclass(frozen=True)
class Comparison:
    first: Run
    second: Run
    split: str
    labels_of: Run
    items: int
    dialogues: int
    left_out: int
    """Labelled items of `labels_of` that the other run trained on, or never saw as they are."""
    unseen: int
    changed: int
    """`left_out` in two: `changed` are those that it saw with other content."""
    repeated: list[str]
    figures: list[Change]
    by_label: dict[str, list[Change]]
    """The changes of each figure that has labels, the greatest gain first."""
    fixed: list[str]
    broken: list[str]

    def to_json(self) -> ComparedRuns:
        shown = Veil(self.first.project).ids
        return {
            "first": self.first.pk,
            "second": self.second.pk,
            "snapshot": snapshot_of(self.labels_of).digest,
            "figures": {change.key[0]: change.to_json() for change in self.figures},
            "by_label": {
                name: {change.key[1]: change.to_json() for change in changes}
                for name, changes in self.by_label.items()
            },
            "also_in_train": shown(self.repeated),
            "split": self.split,
            "items": self.items,
            "dialogues": self.dialogues,
            "left_out": self.left_out,
            "changed": self.changed,
            "fixed": shown(self.fixed),
            "broken": shown(self.broken),
        }


def compare(first: Run, second: Run, split: str) -> Comparison:
    """Compare finished runs of one project, on dev or test. Differences are the second less the first."""
    return _compare(trial([first, second], split), first, second)


@lru_cache(maxsize=1)  # its tables are downloaded one by one
def _compare(tried: Trial, first: Run, second: Run) -> Comparison:
    analysis, ledgers = tried.analysis, [tried.ledgers[first], tried.ledgers[second]]
    labelled = {key for ledger in ledgers for key in ledger.entries if key[0] in analysis.BY_LABEL}
    keys = [(name,) for name in (*analysis.HEADLINE, *analysis.FURTHER)] + sorted(labelled)
    before, after = (ledger.by_group(keys, tried.groups) for ledger in ledgers)
    rows = zip(keys, paired(before, after), strict=True)
    changes = [Change(key, analysis.FIGURES[key[0]], *found) for key, found in rows]
    by_gain = sorted(changes, key=lambda change: -(change.difference["value"] or 0))
    fixed, broken = fixed_and_broken(tried, first, second)
    return Comparison(
        first=first,
        second=second,
        split=tried.split,
        labels_of=tried.labels_of,
        items=len(tried.ids),
        dialogues=len(before),
        left_out=tried.left_out,
        unseen=tried.unseen,
        changed=len(tried.changed),
        repeated=tried.repeated,
        figures=[change for change in changes if change.key not in labelled],
        by_label={name: [each for each in by_gain if each.key[0] == name] for name in analysis.BY_LABEL},
        fixed=fixed,
        broken=broken,
    )


def fixed_and_broken(tried: Trial, first: Run, second: Run) -> tuple[list[str], list[str]]:
    """The ids that only the second run gets right, and those that only the first does. A tie is not right."""
    was, now = (tried.ledgers[run].of((tried.analysis.DECISIVE,))[:, 0] > 1 - 1e-9 for run in (first, second))
    rows = list(zip(tried.ids, was, now, strict=True))
    return [key for key, old, new in rows if new > old], [key for key, old, new in rows if old > new]
