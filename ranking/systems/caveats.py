"""What a reader of the leaderboard must know before trusting it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from annotation.core.problems import Problem
from annotation.stats.means import FEW_DIALOGUES
from ranking.domain.leaderboard import Pair, System
from ranking.systems.replies import Reading

OTHER_PEOPLE = 0.25
"""From this share of a system's votes that would have to change hands to match another's."""
OTHER_CONTEXTS = 0.1
"""From this share of two systems' labelled contexts that only one of them has."""
LAGGING = 0.75
"""Below this, the labelled share of the contexts that came later, against that of the earlier ones."""
_NAMED = 5


def warnings(reading: Reading, systems: list[System], pairs: list[Pair]) -> Iterator[Problem]:
    """Each is a `Problem`, since that can be stored and then shown in its reader's language."""
    graded = {each.name: each for each in systems if each.is_labelled.any()}
    if names := [each.name for each in systems if each.name not in graded]:
        yield Problem("These systems have no labelled reply yet: {names}.", names=_listed(names))
    if names := [name for name, each in graded.items() if each.score.dialogues < FEW_DIALOGUES]:
        yield Problem(
            "These systems are labelled in fewer than {least} dialogues, so their intervals "
            "are rough: {names}.",
            least=FEW_DIALOGUES,
            names=_listed(names),
        )
    voters = {name: own for name, own in zip(reading.replies.names, reading.voters, strict=True) if own}
    both = combinations([name for name in graded if name in voters], 2)
    if names := [f"{a} / {b}" for a, b in both if _distance(voters[a], voters[b]) > OTHER_PEOPLE]:
        yield Problem(
            "These systems were graded by different people, so a difference may come from how strict "
            "the people are: {names}.",
            names=_listed(names),
        )
    yield from _contexts(graded, [pair for pair in pairs if pair["a"] in graded and pair["b"] in graded])
    if names := [name for name, each in graded.items() if _lags(each, reading.came_later)]:
        yield Problem(
            "Fewer of the contexts that were imported after grading began have been graded, so the sample "
            "that corrects the judge is not yet random. Grade more of them for these systems: {names}.",
            names=_listed(names),
        )
    if count := reading.counts["short"]:
        yield Problem(
            "Replies left out because they have fewer votes than the setting “Votes needed”: {count}. "
            "Set it to 1 to count them.",
            count=count,
        )
    if (count := reading.counts["picked"]) and reading.replies.judge is not None:
        yield Problem(
            "Replies whose votes are left out because a model or a filter chose them for grading: "
            "{count}. If these are many, the remaining sample may be biased too.",
            count=count,
        )
    elif count:
        yield Problem(
            "Replies that were graded because a model or a filter picked them, and so may not be "
            "typical: {count}.",
            count=count,
        )


def _lags(system: System, came_later: np.ndarray) -> bool:
    is_later = came_later[system.own.context]
    earlier, later = system.is_labelled[~is_later], system.is_labelled[is_later]
    return bool(len(earlier) and len(later) and later.mean() < LAGGING * earlier.mean())


def _contexts(systems: dict[str, System], pairs: list[Pair]) -> Iterator[Problem]:
    sizes = {name: np.count_nonzero(each.by_context.replies) for name, each in systems.items()}
    apart, partly = [], []
    for pair in pairs:
        either = sizes[pair["a"]] + sizes[pair["b"]] - pair["contexts"]
        if not pair["paired"]:
            apart.append(f"{pair['a']} / {pair['b']}")
        elif 1 - pair["contexts"] / either > OTHER_CONTEXTS:
            partly.append(f"{pair['a']} / {pair['b']}")
    if apart:
        yield Problem(
            "These systems were graded on different contexts, so their test is not paired, and a difference "
            "may come from the contexts: {names}.",
            names=_listed(apart),
        )
    if partly:
        yield Problem(
            "These systems were graded partly on different contexts. Their test uses only the shared ones, "
            "so trust it over their means: {names}.",
            names=_listed(partly),
        )


def about_judge(
    reading: Reading, systems: list[System], has_imported: bool, is_taught: bool
) -> Iterator[Problem]:
    if has_imported:
        yield Problem(
            "Imported votes and labels are treated as a random sample of the replies. If someone "
            "chose which replies to grade, these estimates may be off."
        )
    if is_taught:
        yield Problem(
            "The judge's grades are not used for items that were in its training data or its prompt."
        )
    total = len(reading.replies.system)
    if reading.counts["judged"] < total:
        yield Problem(
            "Replies with a grade of the judge that can be used: {count} of {total}.",
            count=reading.counts["judged"],
            total=total,
        )
    if names := [each.name for each in systems if each.is_labelled.any() and not each.score.slope]:
        yield Problem(
            "The judge does not narrow the interval of these systems, so their score is the people's alone: "
            "{names}.",
            names=_listed(names),
        )


def _distance(first: Counter[str], second: Counter[str]) -> float:
    """The total variation distance between who gave two systems' votes."""
    one, other = first.total(), second.total()
    return 1 - sum(min(count / one, second[name] / other) for name, count in first.items())


def _listed(names: Sequence[str]) -> str:
    return ", ".join([*names[:_NAMED], *["…"] * (len(names) > _NAMED)])
