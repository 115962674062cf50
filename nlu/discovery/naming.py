"""Naming a group, which gives its items that intent as one change."""

from collections.abc import Collection

from annotation.bulk.base import Passed
from annotation.bulk.planning import carry_out, plan_for
from annotation.changes.models import Change
from annotation.changes.operations import Pass
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.text import normalise
from annotation.corrections.undoing import Undo
from annotation.projects.models import Member, Project
from annotation.quality.verdicts import Merged
from nlu.actions import LABELLED, SetIntent
from nlu.discovery.grouping import gone
from nlu.discovery.reading import MOST_LINES, open_items
from nlu.domain.types import Label
from nlu.formats.names import INTENTS, forget_labels
from nlu.labels import add_labels
from nlu.models import Intent

SOURCE = "discover"


class NameGroup(SetIntent):
    """Skimming a group is no look at each item, so the labels are a rule's and stay in train."""

    name, caption = "name-group", _("Naming a group")

    def propose(self, judged: Merged) -> Label | Passed:
        return LABELLED if "intent" in judged.verdict.label else super().propose(judged)

    def source_name(self, pk: int) -> str:
        return SOURCE


class NameGroupAnew(NameGroup):
    name, undone_by = "name-group-anew", "unname-group"


class Unname(Undo):
    """It also removes the intent that the naming made, unless something else has it by now."""

    name = "unname-group"

    def passes(self) -> list[Pass]:
        return [*super().passes(), Pass(lambda: [0], self._forget)]

    def _forget(self, keys: list[int]) -> None:
        assert self.change.undoes
        forget_labels(self.project, [(INTENTS, self.change.undoes.params["values"]["intent"])])


def name_group(member: Member, pk: int, name: str, lines: Collection[int]) -> Change:
    """`lines` has an item of each text that belongs. Its copies in train get the intent too."""
    project = member.project
    if not (group := project.groups.filter(pk=pk).first()):
        raise gone()
    if not 0 < len(lines) <= MOST_LINES:
        raise Problem("Tick from 1 to {most} lines.", most=MOST_LINES).at(field="lines")
    ticked = project.items.filter(pk__in=lines).values_list("text_digest", flat=True)
    items = open_items(project).filter(text_digest__in=set(ticked) & set(group.digests))
    if not items.exists():
        raise Problem("None of these lines is in the group any more.").at(field="lines")
    known = _known_as(project, name)
    if not known:
        add_labels(project, Intent, {name: ""})
    action = NameGroup if known else NameGroupAnew
    planned = plan_for(member, action, items, {"intent": known or name}, is_ticked=False)
    if not planned.items and planned.passed:
        raise Problem(planned.passed.most_common(1)[0][0])
    change = carry_out(planned)
    project.groups.filter(pk=pk).update(was_named=True)
    return change


def _known_as(project: Project, name: str) -> str | None:
    """Another width or case, or a former name, makes no second intent."""
    intents = sorted(project.intents.all(), key=lambda intent: intent.name != name)
    for intent in intents:
        if normalise(name) in map(normalise, [intent.name, *intent.former_names]):
            if intent.retired:
                raise Problem("The intent “{name}” is retired.", name=intent.name).at(field="intent")
            return intent.name
    return None
