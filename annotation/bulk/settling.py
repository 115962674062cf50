"""Settling a group of inconsistent items in one step, as one change that can be undone."""

from collections.abc import Iterable, Mapping

from annotation.bulk.base import Action, Passed, Values, action_for
from annotation.bulk.inconsistencies import Group, Sort, Variant, find_groups
from annotation.bulk.labelling import CORRECTED, Labelling
from annotation.bulk.planning import Plan, carry_out, plan_for
from annotation.changes.models import Change
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN
from annotation.kinds.consistency import Labelled
from annotation.kinds.judgments import Status
from annotation.kinds.records import Final
from annotation.projects.models import Member
from annotation.quality.models import UNSEEN_SOURCES
from annotation.quality.verdicts import Merged, verdicts_of


class SameLabel(Labelling):
    """Give items the label of the one with the same texts that `values` names as `like`."""

    name, caption = "same-label", _("Giving a text one label")

    @property
    def detail(self) -> str:
        return ""

    def relabel(self, judged: list[Merged]) -> Mapping[int, Final | Passed]:
        kind, outcomes = self.project.kind, dict[int, Final | Passed]()
        models = verdicts_of(self.project, list(self.project.items.filter(pk=self.values["like"])))
        for item, judgments, _verdict in judged:
            outcomes[item.pk] = CORRECTED
            for model, _judgments, verdict in models:
                if verdict.status == Status.LABELLED and kind.identity(model.content) == kind.identity(
                    item.content
                ):
                    example = Labelled(model.pk, model.content, verdict.label)
                    outcomes[item.pk] = kind.consistency.adopt(example, item.content, judgments.final)
        return outcomes


def settle(member: Member, sort: Sort, group_id: str, choice: str) -> Change:
    group = next((each for each in find_groups(member.project, sort) if each.id == group_id), None)
    if group is None:
        raise Problem("These items have changed or were settled meanwhile, so nothing was done.")
    chosen = next((variant for variant in group.variants if choice in variant.choices), None)
    if chosen is None:
        choices = ", ".join(each for variant in group.variants for each in variant.choices)
        raise Problem("“{value}” is not one of {choices}.", value=choice[:40], choices=choices).at(
            field="choice"
        )
    planned = _plan(member, group, chosen, choice)
    if not planned.items and planned.passed:
        raise Problem(planned.passed.most_common(1)[0][0])
    return carry_out(planned)


def _plan(member: Member, group: Group, chosen: Variant, choice: str) -> Plan:
    def plan(action: type[Action], pks: Iterable[int], values: Values, is_ticked: bool = True) -> Plan:
        return plan_for(member, action, member.project.items.filter(pk__in=pks), values, is_ticked)

    others = [variant for variant in group.variants if variant is not chosen]
    differing = {pk for variant in others for pk in variant.items}
    if group.sort == "texts":  # whoever has seen the text has seen each of its items
        return plan(SameLabel, differing, {"like": chosen.items[0]})
    if choice == "move-to-train":
        return plan(action_for(member, "move"), chosen.items, {"split": TRAIN})
    if group.sort == "leaks":
        return plan(action_for(member, "withdraw"), chosen.items, {})
    action, values = action_for(member, "tag" if chosen.label else "untag"), Values(phrase=group.text)
    if chosen.label:
        values["slot"] = chosen.label[0]
    # Items that were not shown change as by a filter, so in train only. The rest are shown the next time.
    shown = {place.item for variant in others for place in variant.places}
    # An example shows only the phrase, so it checks no label that a filter or a model has set.
    is_unseen = differing - shown or member.project.items.filter(
        pk__in=shown, decision__source__in=UNSEEN_SOURCES
    )
    if is_unseen and (by_rule := plan(action, differing, values, is_ticked=False)).items:
        return by_rule
    return plan(action, shown, values)
