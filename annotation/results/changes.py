"""What a change does to an item, in words."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotation.assistance.ordering import DRAWN
from annotation.changes.models import Change
from annotation.corrections.states import State, with_current_names
from annotation.kinds.gold import NOTHING
from annotation.kinds.records import Answer, Content
from annotation.privacy.screening import choices_of
from annotation.projects.models import Item, Project
from annotation.work.models import Use


class Contrast(NamedTuple):
    """Only the lines that differ."""

    item: Item
    before: list[str]
    after: list[str]


def contrasts(project: Project, sides: Mapping[int, tuple[State, State]]) -> list[Contrast]:
    rename, choices = project.kind.current_names(project), choices_of(project)

    def lines(item: Item, state: State) -> list[str]:
        content = project.kind.rewrite(state["content"], choices.mask) if "content" in state else item.content
        shown = with_current_names(state, rename)
        if "meta" in shown:
            shown["meta"] = choices.mask_all(shown["meta"])
        return list(_lines(project, content, shown))

    found = []
    for item in Item.stored.filter(pk__in=list(sides)).select_related("project").order_by("pk"):
        before, after = (lines(item, state) for state in sides[item.pk])
        only_before, only_after = (
            [each for each in before if each not in after],
            [each for each in after if each not in before],
        )
        found.append(Contrast(item, only_before, only_after))
    return found


def outcome(change: Change) -> str:
    """For the one who has just asked for it."""
    if not change.finished_at:
        return _("The change is under way. You can go on working meanwhile.")
    if change.undoes_id and not change.count and not change.left_alone:  # a label that no item has
        return _("The change is undone.")
    if change.undoes_id:
        done = ngettext("Undone in {count} item.", "Undone in {count} items.", change.count)
        left = ngettext(
            "{count} item was left alone, because it has been worked on since.",
            "{count} items were left alone, because they have been worked on since.",
            change.left_alone,
        )
    else:
        done = ngettext("{count} item was changed.", "{count} items were changed.", change.count)
        left = ngettext(
            "{count} item was left alone, because it has changed since it was counted.",
            "{count} items were left alone, because they have changed since they were counted.",
            change.left_alone,
        )
    sentences = [done.format(count=f"{change.count:,}")]
    return " ".join(sentences + [left.format(count=f"{change.left_alone:,}")] * bool(change.left_alone))


def _lines(project: Project, content: Content, state: State) -> Iterator[str]:
    if "content" in state:
        yield from project.kind.texts(content)
    if meta := state.get("meta"):
        fields = meta.items() if isinstance(meta, dict) else [("meta", meta)]
        yield from (f"{name}: {value}" for name, value in fields)
    if final := state.get("final"):
        yield from _label(project, content, project.kind.as_answer(final["value"], project.rules))
    if gold := state.get("gold"):
        yield str(Use(gold["use"]).label)
    if "split" in state:
        yield state["split"]
    if "withdrawn" in state:
        yield _("Withdrawn") if state["withdrawn"] else _("In use")
    if "overlap" in state:
        yield _("People per item") + f": {state['overlap']}"
    if (state.get("priority") or 0) <= DRAWN:
        yield _("Handed out first")
    if state.get("flags"):
        yield _("Flagged")
    if state.get("needs_answers") and "final" not in state:
        yield _("Waiting for answers")


def _label(project: Project, content: Content, answer: Answer) -> Iterator[str]:
    """Set against itself, an answer tells each of its judgments."""
    title = project.kind.texts(content)[0]
    for check in project.kind.marking.checks(content, answer, answer, True):
        if check.given != NOTHING:
            yield check.given if check.subject == title else f"{check.given} {check.subject}"
