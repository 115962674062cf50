"""What suggestions do to the answers. A worker computes it; the page only shows the newest result."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from typing_extensions import TypedDict

from annotation.core.batches import batched
from annotation.jobs.attempts import Progress
from annotation.kinds import records
from annotation.kinds.judgments import Judgments, Status
from annotation.projects.models import Item, Project
from annotation.quality.models import Decision
from annotation.quality.reports import report_task
from annotation.work.models import Answer


@dataclass
class _Given:
    """A counted answer in its latest revision, with the time that the first one took."""

    suggestion: records.Answer | None
    saw_suggestion: bool
    seconds: float | None
    value: records.Answer


@dataclass(frozen=True)
class _Outcome:
    shown: bool
    seconds: float | None
    same_as_model: bool
    model_was_wrong: bool | None
    """None where no one could judge the suggestion."""


class AnswerGroup(TypedDict):
    answers: int
    same_as_model: float | None
    seconds: float | None
    """The median."""


class EffectFigures(TypedDict):
    shown: AnswerGroup
    withheld: AnswerGroup
    judged: int
    """How many of the suggestions that were shown are known to be right or wrong."""
    wrong: AnswerGroup
    """Those that were shown a wrong suggestion."""


def measure_effect(project: Project, progress: Progress) -> EffectFigures:
    helped = project.assignments.counted().filter(suggestion__isnull=False)
    item_ids = sorted(set(helped.values_list("item", flat=True)))
    outcomes: list[_Outcome] = []
    for batch in batched(item_ids):
        outcomes += _outcomes(project, batch)
        progress.report()
    shown = [each for each in outcomes if each.shown]
    return {
        "shown": _figures(shown),
        "withheld": _figures([each for each in outcomes if not each.shown]),
        "judged": sum(each.model_was_wrong is not None for each in shown),
        "wrong": _figures([each for each in shown if each.model_was_wrong]),
    }


EFFECT_TASK = report_task("suggestion-effect", measure_effect)


def _figures(outcomes: Sequence[_Outcome]) -> AnswerGroup:
    times = [each.seconds for each in outcomes if each.seconds is not None]
    return {
        "answers": len(outcomes),
        "same_as_model": fmean(each.same_as_model for each in outcomes) if outcomes else None,
        "seconds": median(times) if times else None,
    }


def _outcomes(project: Project, item_ids: list[int]) -> Iterator[_Outcome]:
    if not project.kind.suggestions:
        return
    rename, matches = project.kind.current_names(project), project.kind.suggestions.matches
    answers = _answers(item_ids, rename)
    decisions = dict(Decision.objects.filter(item__in=item_ids).values_list("item", "value"))
    for item in project.items.filter(pk__in=item_ids):
        given = list(answers[item.pk].values())
        truth = decisions.get(item.pk) or _unaided_label(project, item, given)
        for each in given:
            if each.suggestion:
                is_wrong = not matches(each.suggestion, truth) if truth else None
                yield _Outcome(
                    each.saw_suggestion, each.seconds, matches(each.suggestion, each.value), is_wrong
                )


def _answers(item_ids: list[int], rename: records.Rename) -> dict[int, dict[int, _Given]]:
    answers: dict[int, dict[int, _Given]] = defaultdict(dict)
    counted = Answer.objects.counted().filter(assignment__item__in=item_ids)
    of_seat = ["assignment__item", "assignment", "assignment__suggestion", "assignment__saw_suggestion"]
    for item_id, seat, suggestion, saw, seconds, value in counted.values_list(*of_seat, "seconds", "value"):
        first = _Given(suggestion and rename(suggestion), saw, seconds, value)
        answers[item_id].setdefault(seat, first).value = value
    return answers


def _unaided_label(project: Project, item: Item, given: Sequence[_Given]) -> records.Label | None:
    """What the people who saw no suggestion agree on."""
    unaided = {str(number): each.value for number, each in enumerate(given) if not each.saw_suggestion}
    if not unaided:
        return None
    verdict = project.kind.consensus.merge(Judgments(item.content, unaided), len(unaided), project.rules)
    return verdict.label if verdict.status == Status.LABELLED else None
