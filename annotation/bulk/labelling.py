"""What all actions that set final labels share: which items they may reach, and whose label it is."""

from collections.abc import Mapping
from typing import ClassVar

from annotation.bulk.base import ALREADY, Action, Outcomes, Passed
from annotation.changes.models import Kept
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN
from annotation.corrections import states
from annotation.corrections.states import FinalState, State, States
from annotation.kinds.records import Final
from annotation.projects.models import Item, Role, SourceType
from annotation.quality.models import UNSEEN_SOURCES
from annotation.quality.verdicts import Merged, verdicts_of

HELD_OUT = Passed(
    _("They are in dev or test, where a person must look at each item. Tick them to label them.")
)
HELD_OUT_FROM_MODELS = Passed(_("They are in dev or test, where no label may come from a model."))
GOLD = Passed(_("They are gold items, which are used to check annotators. To relabel them, tick each one."))
WITHDRAWN = Passed(_("They are withdrawn."))
CORRECTED = Passed(_("Someone corrected them meanwhile."))

FILTER = "filter"


class Labelling(Action):
    """For a kind whose labels are objects with a key for each part, as its final labels are."""

    role, sets_labels = Role.REVIEWER, True
    source: ClassVar[SourceType] = SourceType.RULE
    """Of its labels. What a rule does to ticked items is the decision of the person who ticked them."""

    def relabel(self, judged: list[Merged]) -> Mapping[int, Final | Passed]:
        """The parts of each item's label that become final. The others stay as they are, agreed or open."""
        raise NotImplementedError

    def source_name(self, pk: int) -> str:
        return FILTER

    @property
    def is_personal(self) -> bool:
        return self.params["is_ticked"] and self.source == SourceType.RULE

    def outcomes(self, pks: list[int]) -> Outcomes:
        now = states.read(pks, ["final", "gold"])
        self.missing_from = self.project.kind.missing_parts(self.project)
        judged = verdicts_of(self.project, list(Item.objects.filter(pk__in=pks).defer("search_text")))
        proposed, corrected = self.relabel(judged), self._corrected_since(pks)
        outcomes: dict[int, State | Passed] = {}
        for item, _judgments, verdict in judged:
            parts, state = proposed[item.pk], now[item.pk]
            if isinstance(parts, Passed):
                outcomes[item.pk] = parts
            elif parts.items() <= verdict.label.items() and not self._confirms(state["final"]):
                outcomes[item.pk] = ALREADY
            elif item.pk in corrected:
                outcomes[item.pk] = CORRECTED
            else:
                outcomes[item.pk] = self._barred(item, state) or self._labelled(item, state["final"], parts)
        return outcomes

    def contrast(self, wanted: States) -> dict[int, tuple[State, State]]:
        """With the parts that come from the votes."""
        contrasts = {}
        for item, _judgments, verdict in verdicts_of(self.project, list(Item.objects.filter(pk__in=wanted))):
            if final := wanted[item.pk]["final"]:
                before: State = {"final": {**final, "value": verdict.label} if verdict.label else None}
                contrasts[item.pk] = before, State(final={**final, "value": verdict.label | final["value"]})
        return contrasts

    def _confirms(self, final: FinalState | None) -> bool:
        """A person who sets what a filter or a model has set makes it their own."""
        return self.is_personal and final is not None and final["source"] in UNSEEN_SOURCES

    def _corrected_since(self, pks: list[int]) -> set[int]:
        if not self.change.pk:
            return set()
        later = Kept.objects.filter(item__in=pks, change__gt=self.change.pk, is_undone=False)
        return set(
            later.filter(change__lane=self.lane, before__has_key="final").values_list("item", flat=True)
        )

    def _barred(self, item: Item, state: State) -> Passed | None:
        if item.withdrawn:
            return WITHDRAWN
        if self.is_personal:
            return None
        if item.split != TRAIN:
            return HELD_OUT if self.source == SourceType.RULE else HELD_OUT_FROM_MODELS
        return GOLD if state["gold"] else None

    def _labelled(self, item: Item, old: FinalState | None, parts: Final) -> State:
        value = old["value"] | parts if old else parts
        final = FinalState(
            value=value,
            source=SourceType.PERSON if self.is_personal else self.source,
            reviewer_id=self.params["member"] if self.is_personal else None,
            source_name="" if self.is_personal else self.source_name(item.pk),
            replaced=old and (old["value"] if old["source"] == SourceType.IMPORTED else old["replaced"]),
        )
        return {"final": final, "needs_answers": item.needs_answers and bool(self.missing_from(value))}
