"""The parts of an item that a correction can change, as JSON that can be kept, compared and put back."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypedDict, cast

from django.db.models import Min

from annotation.core import Json
from annotation.db import bulk
from annotation.kinds import records
from annotation.privacy.screening import screen_again
from annotation.projects.models import Item, Privacy, Project
from annotation.quality.gold_items import follow_decision
from annotation.quality.models import Decision, Flag
from annotation.work import copies, screens, seats
from annotation.work.gold import store_marks
from annotation.work.marks import mark_changed
from annotation.work.models import Answer, Assignment, Gold, SeatState
from annotation.work.withholding import set_withdrawn

PICKED = -(2**30)
"""Seats with this priority, or a lower one, were put first by a person. No model orders them again."""


class FinalState(TypedDict):
    """The columns of a `Decision`."""

    value: records.Final
    source: str
    reviewer_id: int | None
    source_name: str
    replaced: records.Final | None


class GoldState(TypedDict):
    value: records.Answer
    use: str
    explanation: str


class AnswerState(TypedDict):
    value: records.Answer
    state: str


class State(TypedDict, total=False):
    """Some parts of one item. A part that `_PARTS` lacks is the item's column of that name."""

    content: records.Content
    """Unmasked. Writing it masks it again."""
    meta: Any
    final: FinalState | None
    needs_answers: bool
    gold: GoldState | None
    answers: dict[str, AnswerState]
    """The latest of each assignment, by its id. Writing appends revisions, and never removes an answer."""
    flags: list[int]
    """The open ones."""
    priority: int | None
    """Of its open seats, if it has any."""
    split: str
    split_is_named: bool
    withdrawn: bool
    overlap: int
    has_own_overlap: bool
    finished_under: Json | None


States = Mapping[int, State]


def read(pks: Collection[int], parts: Iterable[str]) -> dict[int, State]:
    """For one batch of items."""
    parts = set(parts)
    rows = Item.stored.filter(pk__in=pks).values("pk", *parts - _PARTS.keys())
    states = {row.pop("pk"): row for row in rows}
    for name in parts & _PARTS.keys():
        found = _PARTS[name].read(pks)
        for pk, state in states.items():
            state[name] = found[pk]
    return cast(dict[int, State], states)


def write(project: Project, states: States, gold_follows: bool = True) -> None:
    """For one batch, under the project's lock. Seats, scores, gold, masks and the search follow."""
    by_part: dict[str, dict[int, Any]] = defaultdict(dict)
    for pk, state in states.items():
        for name, value in state.items():
            by_part[name][pk] = value
    for name in by_part.keys() - _PARTS.keys():
        bulk.update(Item, [{"id": pk, name: value} for pk, value in by_part[name].items()])
    for name, part in _PARTS.items():
        if name in by_part and name != "priority":
            part.write(project, by_part[name])

    def having(*names: str) -> set[int]:
        return {pk for name in names for pk in by_part.get(name, ())}

    if rewritten := having("content", "meta", "withdrawn"):
        screen_again(project, list(rewritten))
    if moved := having("content", "split"):
        copies.regroup(project, moved)
    decided = having("final") - having("gold") if gold_follows else set()
    for item in Item.stored.filter(pk__in=decided, gold__isnull=False):
        follow_decision(item)
    if marked := having("gold", "answers", "content"):
        store_marks(project, Assignment.objects.filter(item__in=marked))
    if states:
        seats.reconcile(project, states)
        mark_changed(project, Item.stored.filter(pk__in=list(states)))
    _write_priorities(project, by_part["priority"])  # last, since the seats may only just have opened


def with_current_names(state: State, rename: records.Rename) -> State:
    """A label may have been renamed since the state was kept."""
    state = state.copy()
    if final := state.get("final"):
        replaced = final["replaced"] and rename(final["replaced"])
        state["final"] = {**final, "value": rename(final["value"]), "replaced": replaced}
    if gold := state.get("gold"):
        state["gold"] = {**gold, "value": rename(gold["value"])}
    if answers := state.get("answers"):
        state["answers"] = {seat: {**each, "value": rename(each["value"])} for seat, each in answers.items()}
    return state


def _read_content(pks: Collection[int]) -> dict[int, records.Content]:
    rows = Item.stored.filter(pk__in=pks).values_list("pk", "unmasked", "content")
    return {pk: unmasked or content for pk, unmasked, content in rows}


def _write_content(project: Project, contents: Mapping[int, records.Content]) -> None:
    screens.note_edits(project, contents)
    rows = []
    for item in Item.stored.filter(pk__in=list(contents)):
        content = contents[item.pk]
        item.index(project.kind.texts(content))
        rows.append({"id": item.pk, "content": content, "unmasked": None, "search_text": item.search_text})
    bulk.update(Item, rows)


def _read_finals(pks: Collection[int]) -> dict[int, Any]:
    rows = Decision.objects.filter(item__in=pks).values("pk", *FinalState.__annotations__)
    return dict.fromkeys(pks) | {row.pop("pk"): row for row in rows}


def _write_finals(project: Project, finals: Mapping[int, FinalState | None]) -> None:
    Decision.objects.filter(item__in=[pk for pk, final in finals.items() if not final]).delete()
    bulk.insert(Decision, [{"item_id": pk, **final} for pk, final in finals.items() if final], replace=True)


def _read_gold(pks: Collection[int]) -> dict[int, Any]:
    rows = Gold.objects.filter(item__in=pks).values("pk", *GoldState.__annotations__)
    return dict.fromkeys(pks) | {row.pop("pk"): row for row in rows}


def _write_gold(project: Project, gold: Mapping[int, GoldState | None]) -> None:
    bulk.delete(Gold.objects.filter(item__in=list(gold)))
    bulk.insert(Gold, [{"item_id": pk, "project_id": project.pk, **own} for pk, own in gold.items() if own])


def _read_answers(pks: Collection[int]) -> dict[int, dict[str, AnswerState]]:
    found: dict[int, dict[str, AnswerState]] = {pk: {} for pk in pks}
    answers = Answer.objects.filter(assignment__item__in=pks)
    for pk, seat, state, value in answers.values_list(
        "assignment__item", "assignment", "assignment__state", "value"
    ):
        found[pk][str(seat)] = {"value": value, "state": state}
    return found


def _write_answers(project: Project, answers: Mapping[int, Mapping[str, AnswerState]]) -> None:
    wanted = {int(seat): each for own in answers.values() for seat, each in own.items()}
    rows = Answer.objects.filter(assignment__item__in=list(answers))
    latest = {
        seat: rest
        for seat, *rest in rows.values_list("assignment", "assignment__state", "value", "received_at")
        if seat in wanted
    }
    Answer.objects.bulk_create(
        Answer(assignment_id=seat, value=wanted[seat]["value"], received_at=when)
        for seat, (_, value, when) in latest.items()
        if value != wanted[seat]["value"]
    )
    moved = [seat for seat, (state, _, _) in latest.items() if state != wanted[seat]["state"]]
    bulk.update(Assignment, [{"id": seat, "state": wanted[seat]["state"]} for seat in moved])


def _read_flags(pks: Collection[int]) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {pk: [] for pk in pks}
    for pk, flag in Flag.objects.filter(item__in=pks, is_open=True).order_by("pk").values_list("item", "pk"):
        found[pk].append(flag)
    return found


def _write_flags(project: Project, flags: Mapping[int, list[int]]) -> None:
    rows = Flag.objects.filter(item__in=list(flags)).values_list("pk", "item")
    bulk.update(Flag, [{"id": flag, "is_open": flag in flags[pk]} for flag, pk in rows])


def _read_withdrawn(pks: Collection[int]) -> dict[int, bool]:
    return dict(Item.stored.filter(pk__in=pks).values_list("pk", "withdrawn"))


def _write_withdrawn(project: Project, wanted: Mapping[int, bool]) -> None:
    for withdrawn in set(wanted.values()):
        pks = [pk for pk in wanted if wanted[pk] == withdrawn]
        if withdrawn:  # so that it stays away, whatever is chosen about its details
            Item.stored.filter(pk__in=pks, privacy=Privacy.LEFT_OUT).update(privacy=Privacy.MASKED)
        set_withdrawn(project, pks, withdrawn)


def _read_priorities(pks: Collection[int]) -> dict[int, int | None]:
    free = Assignment.objects.filter(item__in=pks, state=SeatState.OPEN)
    return dict.fromkeys(pks) | dict(free.values_list("item").annotate(Min("priority")))


def _write_priorities(project: Project, priorities: Mapping[int, int | None]) -> None:
    free = Assignment.objects.filter(item__in=list(priorities), state=SeatState.OPEN).values_list(
        "pk", "item"
    )
    bulk.update(Assignment, [{"id": seat, "priority": priorities[pk] or 0} for seat, pk in free])


class _Part(NamedTuple):
    read: Callable[[Collection[int]], Mapping[int, Any]]
    write: Callable[[Project, Mapping[int, Any]], None]


_PARTS = {
    "final": _Part(_read_finals, _write_finals),
    "gold": _Part(_read_gold, _write_gold),
    "answers": _Part(_read_answers, _write_answers),
    "flags": _Part(_read_flags, _write_flags),
    "content": _Part(_read_content, _write_content),
    "withdrawn": _Part(_read_withdrawn, _write_withdrawn),
    "priority": _Part(_read_priorities, _write_priorities),
}
