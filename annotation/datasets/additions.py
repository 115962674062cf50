"""Giving items that were already there what a whole import brings them, and taking it back."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress

from annotation.core import Json
from annotation.core.batches import batched
from annotation.core.problems import Problem
from annotation.core.splits import digest
from annotation.corrections import rewriting, states
from annotation.corrections.states import State
from annotation.datasets.models import Addition
from annotation.db import bulk
from annotation.kinds.records import Content, Final
from annotation.projects.models import Item, Project, SourceType
from annotation.quality import overlaps
from annotation.quality.models import Decision
from annotation.work import copies, seats
from annotation.work.marks import mark_changed
from annotation.work.models import ANSWERED, Answer, Assignment, SeatState


def basis_of(content: Content, *further: object) -> str:
    """An addition holds only while its item is as the import found it."""
    return digest(json.dumps([content, *further], sort_keys=True))


def still_fitting(additions: list[Addition]) -> list[Addition]:
    now = states.read([each.item_id for each in additions], ["content", "meta", "final"])

    def fits(addition: Addition) -> bool:
        state = now[addition.item_id]
        further = [state["meta"], state["final"] and state["final"]["value"]] if addition.update else []
        return addition.basis in ("", basis_of(state["content"], *further))

    late = {each.pk for each in additions if not fits(each)}
    Addition.objects.filter(pk__in=late).update(replaced={})
    return [each for each in additions if each.pk not in late]


def states_of(project: Project, additions: Sequence[Addition]) -> dict[int, State]:
    rewritten = [each.item_id for each in additions if each.content or each.answers]
    return rewriting.read(project, [each.item_id for each in additions], rewritten)


def imported_seats(item_ids: list[int]) -> dict[tuple[int, str], str]:
    """By item and member."""
    seated = Assignment.objects.filter(item__in=item_ids, member__source=SourceType.IMPORTED)
    return {(item, str(member)): str(pk) for item, member, pk in seated.values_list("item", "member", "pk")}


def store_answers(project: Project, answers: Mapping[int, Mapping[str, Json]]) -> None:
    """By item id, then by the id of the imported member. Their second answer is a revision of the first."""
    given = {(pk, int(member)): value for pk, own in answers.items() for member, value in own.items()}
    if not given:
        return
    rejected = set(project.members.filter(rejected=True).values_list("pk", flat=True))
    state = {False: SeatState.SUBMITTED.value, True: SeatState.REJECTED.value}
    seated = Assignment.objects.filter(item__in=list(answers)).values_list("item", "member", "pk")
    earlier = {(item_id, member_id) for item_id, member_id, _pk in seated.all()}
    rows = [
        {"project_id": project.pk, "item_id": pk, "member_id": member, "state": state[member in rejected]}
        for pk, member in given
        if (pk, member) not in earlier
    ]
    bulk.insert(Assignment, rows)
    pks = {(item_id, member_id): pk for item_id, member_id, pk in seated}
    bulk.insert(Answer, [{"assignment_id": pks[pair], "value": value} for pair, value in given.items()])


def apply(project: Project, plain: Sequence[Addition], updates: Sequence[Addition]) -> None:
    """All but what `updates` correct. Their answers are stored about the old texts, so an undo keeps them."""
    kind, rename, additions = project.kind, project.kind.current_names(project), [*plain, *updates]
    item_ids = [addition.item_id for addition in additions]
    before, seat_of = states_of(project, additions), imported_seats(item_ids)
    own = dict(Item.stored.filter(pk__in=item_ids, has_own_overlap=True).values_list("pk", "overlap"))
    finals: dict[int, Final | None] = {}
    answers: dict[int, Json] = {}
    for each in additions:
        pk, state = each.item_id, before[each.item_id]
        final = state["final"] and state["final"]["value"]
        earlier = {
            name: state["answers"][seat_of[pk, name]]["value"]
            for name in each.answers
            if (pk, name) in seat_of
        }
        each.replaced = {"final": final, "overlap": own.get(pk), "answers": earlier}
        answers[pk] = {member: rename(value) for member, value in each.answers.items()}
        if each.content and each.update:
            carry = kind.editing.carry
            answers[pk] = {
                name: carry(value, each.content, state["content"], True)
                for name, value in answers[pk].items()
            }
        elif each.content:
            each.replaced |= {"content": state["content"], "needs_answers": state["needs_answers"]}
        if each.final:
            with suppress(Problem):  # a reviewer has decided otherwise since the check, and that stands
                new = rename(each.final)
                finals[pk] = kind.add_final(final, new, project.rules) if final else new
    _resize(project, additions)
    store_answers(project, answers)
    _set_finals(project, finals)
    extended = {each.item_id: each.content for each in plain if each.content}
    final_of = dict(Decision.objects.filter(item__in=list(extended)).values_list("item", "value"))
    states.write(
        project,
        {
            pk: {
                "content": content,
                "needs_answers": pk not in final_of or kind.needs_answers(final_of[pk], content),
            }
            for pk, content in extended.items()
        },
    )
    bulk.update(Addition, [{"id": each.pk, "replaced": each.replaced} for each in additions])
    _follow(project, item_ids)


def take_back(project: Project, additions: Sequence[Addition]) -> None:
    rename = project.kind.current_names(project)
    applied = [(each, each.replaced) for each in additions if each.replaced]
    item_ids = [each.item_id for each, _old in applied]
    earlier = {each.item_id: old.get("answers", {}) for each, old in applied}
    given = {
        (each.item_id, int(member))
        for each, _old in applied
        for member in each.answers.keys() - earlier[each.item_id].keys()
    }
    seated = Assignment.objects.filter(item__in=item_ids).values_list("item", "member", "pk")
    for batch in batched(pk for item_id, member_id, pk in seated if (item_id, member_id) in given):
        Answer.objects.filter(assignment__in=batch).delete()
        Assignment.objects.filter(pk__in=batch).delete()
    store_answers(project, earlier)
    reviewed = set(
        Decision.objects.filter(item__in=item_ids, source=SourceType.PERSON).values_list("item", flat=True)
    )
    finals = {
        each.item_id: old["final"] and rename(old["final"])
        for each, old in applied
        if each.final and each.item_id not in reviewed
    }
    _set_finals(project, finals)
    _take_parts_back(project, {each.item_id: old for each, old in applied if "content" in old})
    overlaps.set_own(project, {each.item_id: old["overlap"] for each, old in applied if each.overlap})
    Addition.objects.filter(pk__in=[each.pk for each in additions]).delete()
    copies.regroup(project, item_ids)
    _follow(project, item_ids)


def graded_since(project: Project, replaced: Mapping[int, Json]) -> set[int]:
    """Those of these items in which a person has answered about a part that the import added."""
    answered = Assignment.objects.filter(item__in=list(replaced), state__in=ANSWERED, layout__isnull=False)
    fits = project.kind.editing.fits
    return {
        pk
        for pk, layout in answered.values_list("item", "layout")
        if not fits(layout, replaced[pk]["content"])
    }


def _take_parts_back(project: Project, replaced: Mapping[int, Json]) -> None:
    wanted: dict[int, State] = {}
    free = list(
        replaced.keys() - graded_since(project, replaced)
    )  # someone may have been quicker than the undo
    for pk, state in states.read(free, rewriting.PARTS).items():
        after = rewriting.rewritten(project.kind, state, replaced[pk]["content"])
        after["needs_answers"] = replaced[pk]["needs_answers"] and (
            state["needs_answers"] or not after["final"]
        )
        wanted[pk] = rewriting.differences(state, after)
    states.write(project, wanted)


def _set_finals(project: Project, finals: Mapping[int, Final | None]) -> None:
    reviewed = Decision.objects.filter(item__in=list(finals), source=SourceType.PERSON).values("item")
    Decision.objects.filter(item__in=[pk for pk, value in finals.items() if not value]).delete()
    rows = [{"item_id": pk, "value": value} for pk, value in finals.items() if value]
    bulk.insert(Decision, rows, replace=True)
    contents = dict(Item.stored.filter(pk__in=list(finals)).values_list("pk", "content"))
    needs_answers = project.kind.needs_answers
    unsettled = {pk for pk, value in finals.items() if not value or needs_answers(value, contents[pk])}
    Item.stored.filter(pk__in=unsettled).exclude(pk__in=reviewed).update(needs_answers=True)
    Item.stored.filter(pk__in=finals.keys() - unsettled).update(needs_answers=False)


def _resize(project: Project, additions: Sequence[Addition]) -> None:
    for overlap in {each.overlap for each in additions if each.overlap}:
        pks = copies.holders(each.item_id for each in additions if each.overlap == overlap)
        overlaps.keep_labels(project, Item.objects.filter(pk__in=pks), overlap)
        overlaps.set_own(project, dict.fromkeys(pks, None if overlap == project.overlap else overlap))


def _follow(project: Project, item_ids: list[int]) -> None:
    if item_ids:
        mark_changed(project, Item.stored.filter(pk__in=item_ids))
        seats.reconcile(project, item_ids)
