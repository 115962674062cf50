"""What a bulk action asks for."""

from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.bulk.base import Action, Values
from annotation.core.splits import SPLITS
from annotation.core.text import MAX_NAME
from annotation.projects.models import MAX_OVERLAP, Project
from annotation.work.models import Use


class BulkForm(forms.Form):
    """It keeps only the fields of one action."""

    intent = forms.ChoiceField(label=_("Intent"))
    phrase = forms.CharField(
        label=_("Phrase"), max_length=MAX_NAME, help_text=_("Width, case and kana type do not matter.")
    )
    slot = forms.ChoiceField(label=_("Slot"))
    to = forms.ChoiceField(label=_("New slot"))
    split = forms.ChoiceField(label=_("Split"), choices=[("", "—"), *((split, split) for split in SPLITS)])
    use = forms.ChoiceField(label=_("Use"), choices=Use.choices, initial=Use.HIDDEN.value)
    votes = forms.IntegerField(label=_("Further votes"), min_value=1, max_value=MAX_OVERLAP, initial=1)
    comment = forms.CharField(label=_("Comment"), max_length=500)

    def __init__(self, project: Project, action: type[Action], data: Any = None) -> None:
        super().__init__(data)
        names = project.kind.label_set(project)
        for name, sort in (("intent", "intents"), ("slot", "slots"), ("to", "slots")):
            offered = [("", "—"), *((label, label) for label in names.get(sort, ()))]
            cast(forms.ChoiceField, self.fields[name]).choices = offered
        self.fields = {name: self.fields[name] for name in (*action.asks_for, *action.may_ask_for)}
        for name in action.may_ask_for:
            self.fields[name].required = False

    @property
    def values(self) -> Values:
        return cast(Values, {name: value for name, value in self.cleaned_data.items() if value})
