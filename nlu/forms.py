import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.core.text import check_name, check_text
from annotation.forms.base import as_field_error
from annotation.forms.editing import EditForm
from nlu.models import Intent, Slot


class NewLabelsForm(forms.Form):
    names = forms.CharField(
        label=_("Add, one a line"),
        help_text=_("A description may follow the name, after a tab or a colon and a space."),
        widget=forms.Textarea({"rows": 3}),
        max_length=100_000,
    )

    def clean_names(self) -> dict[str, str]:
        """Descriptions by name."""
        descriptions = {}
        for line in filter(str.strip, self.cleaned_data["names"].splitlines()):
            name, _tab, description = re.sub(": |：", "\t", line.strip(), count=1).partition("\t")
            with as_field_error():
                descriptions[check_name(name.strip())] = description.strip() and check_text(
                    description.strip(), 500
                )
        return descriptions


class _LabelForm(EditForm, forms.ModelForm):
    new_name = forms.CharField(
        label=_("Name"),
        required=False,
        help_text=_("A new name reaches every answer, label and earlier run."),
    )
    retired = forms.BooleanField(
        label=_("Retired"),
        required=False,
        help_text=_("Annotators are no longer offered it. The answers that have it keep it."),
    )
    field_order = ["new_name"]

    def __init__(self, data: Any, instance: Intent | Slot) -> None:
        super().__init__(data, instance=instance, initial={"new_name": instance.name})

    def clean_new_name(self) -> str:
        with as_field_error():
            return check_name(self.cleaned_data["new_name"] or self.instance.name)

    def save(self, commit: bool = True) -> Intent | Slot:
        label = super().save(commit=False)
        label.save(update_fields=["description", "retired"])
        self.save_m2m()
        return label


class IntentForm(_LabelForm):
    class Meta:
        model = Intent
        fields = ["description", "retired"]


class SlotForm(_LabelForm):
    class Meta:
        model = Slot
        fields = ["description", "intents", "retired"]
        labels = {"intents": _("Tied to these intents")}
        help_texts = {"intents": _("With none ticked, every intent allows the slot.")}
        widgets = {"intents": forms.CheckboxSelectMultiple({"class": "columns"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        ties = self.fields["intents"]
        assert isinstance(ties, forms.ModelMultipleChoiceField)
        ties.queryset = self.instance.project.intents.all()
