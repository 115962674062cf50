"""The bulk actions that set intents and slots."""

from typing import cast

from annotation.bulk.base import Passed
from annotation.bulk.labelling import Labelling
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.projects.models import Project, SourceType
from annotation.quality.verdicts import Merged
from annotation.work.models import Suggestion
from nlu import labels
from nlu.domain import phrases
from nlu.domain.spans import Span, as_slots, as_spans
from nlu.domain.tagging import check_answer
from nlu.domain.types import Label

NOT_ALLOWED = Passed(_("Their intent would not allow one of their slots, or the label is gone."))
SLOTS_OPEN = Passed(
    _("Their slots are not labelled yet. Adding one tag would mark them as having no other slots.")
)
NO_PHRASE = Passed(_("They do not have the phrase as whole words."))
IN_ANOTHER_SPAN = Passed(_("The phrase overlaps a longer tag in them."))
NO_SUCH_TAG = Passed(_("They have no such tag."))
NO_SUGGESTION = Passed(_("They have no suggestion."))
LABELLED = Passed(_("They have a label already."))


class _Tagging(Labelling):
    def propose(self, judged: Merged) -> Label | Passed:
        raise NotImplementedError

    def relabel(self, judged: list[Merged]) -> dict[int, Label | Passed]:
        self.label_set, self.rename = labels.label_set(self.project), labels.current_names(self.project)
        return {each.item.pk: self._checked(each) for each in judged}

    def _checked(self, judged: Merged) -> Label | Passed:
        if isinstance(parts := self.propose(judged), Passed):
            return parts
        try:  # a label may be renamed while a large change is under way
            check_answer(cast(Label, self.rename(judged.verdict.label | parts)), self.label_set, True)
        except Problem:
            return NOT_ALLOWED
        return cast(Label, self.rename(dict(parts)))


class SetIntent(_Tagging):
    key, title, caption = "set_intent", _("Set the intent"), _("Setting the intent")
    explanation = _("The intent becomes final. The slots stay as they are: agreed, or open for annotators.")
    asks_for = ("intent",)

    @classmethod
    def fits(cls, project: Project) -> bool:
        return bool(project.kind.label_set(project).get("intents"))

    def propose(self, judged: Merged) -> Label | Passed:
        return {"intent": self.values["intent"]}


class _Retagging(_Tagging):
    @classmethod
    def fits(cls, project: Project) -> bool:
        return bool(project.kind.label_set(project).get("slots"))

    def retag(self, text: str, spans: list[Span]) -> list[Span] | Passed:
        raise NotImplementedError

    def propose(self, judged: Merged) -> Label | Passed:
        if "slots" not in judged.verdict.label:
            return SLOTS_OPEN
        spans = self.retag(judged.item.content["text"], as_spans(judged.verdict.label["slots"]))
        return spans if isinstance(spans, Passed) else {"slots": as_slots(spans)}

    def meant(self, text: str, spans: list[Span]) -> list[Span]:
        """Those with the phrase and the slot, as far as these were given."""
        phrase, slot = self.values.get("phrase"), self.values.get("slot")
        return [
            span
            for span in spans
            if (not slot or self._current(span.label) == self._current(slot))
            and (not phrase or phrases.says(text, span, phrase))
        ]

    def _current(self, slot: str) -> str:
        return self.rename({"slots": [{"label": slot}]})["slots"][0]["label"]


class Tag(_Retagging):
    key, title, caption = "tag", _("Tag a phrase"), _("Tagging a phrase")
    explanation = _("The phrase gets the slot wherever it stands as whole words. Other tags stay.")
    asks_for = ("phrase", "slot")

    def retag(self, text: str, spans: list[Span]) -> list[Span] | Passed:
        if not (places := phrases.occurrences(text, self.values["phrase"], spans)):
            return NO_PHRASE
        return phrases.tagged(spans, places, self.values["slot"]) or IN_ANOTHER_SPAN


class Untag(_Retagging):
    key, title, caption = "untag", _("Untag a phrase"), _("Untagging a phrase")
    explanation = _("Tags on exactly this phrase are removed. Other tags stay.")
    asks_for, may_ask_for = ("phrase",), ("slot",)

    def retag(self, text: str, spans: list[Span]) -> list[Span] | Passed:
        meant = self.meant(text, spans)
        return [span for span in spans if span not in meant] if meant else NO_SUCH_TAG


class ChangeSlot(_Retagging):
    key, title, caption = "change_slot", _("Change a slot"), _("Changing a slot")
    explanation = _("Tags of one slot get another. With a phrase, only the tags on that phrase do.")
    asks_for, may_ask_for = ("slot", "to"), ("phrase",)

    @property
    def detail(self) -> str:
        return ", ".join(filter(None, [self.values.get("phrase"), "{slot} → {to}".format(**self.values)]))

    def retag(self, text: str, spans: list[Span]) -> list[Span] | Passed:
        if not (meant := self.meant(text, spans)):
            return NO_SUCH_TAG
        return [span._replace(label=self.values["to"]) if span in meant else span for span in spans]


class AcceptSuggestions(_Tagging):
    key, title, caption = "accept_suggestions", _("Accept the suggestions"), _("Accepting suggestions")
    explanation = _("A model's suggestion becomes the final label of training items that have none.")
    source = SourceType.MODEL

    @classmethod
    def fits(cls, project: Project) -> bool:
        return bool(project.kind.label_set(project))

    def relabel(self, judged: list[Merged]) -> dict[int, Label | Passed]:
        holders = {item.pk: item.copy_of_id or item.pk for item, *_rest in judged}  # only they are predicted
        offered = {each.item_id: each for each in Suggestion.objects.filter(item__in=holders.values())}
        self.suggestions = {pk: offered[holder] for pk, holder in holders.items() if holder in offered}
        return super().relabel(judged)

    def propose(self, judged: Merged) -> Label | Passed:
        label = judged.verdict.label
        if not self.missing_from(label):
            return LABELLED
        if not (suggestion := self.suggestions.get(judged.item.pk)):
            return NO_SUGGESTION
        return cast(Label, {part: value for part, value in suggestion.value.items() if part not in label})

    def source_name(self, pk: int) -> str:
        return self.suggestions[pk].source_name or f"#{self.suggestions[pk].run_number}"
