import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.domain.text import check_name, check_text
from annotation.web.forms.base import as_field_error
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


class IntentForm(forms.ModelForm):
    class Meta:
        model = Intent
        fields = ["description"]


class SlotForm(forms.ModelForm):
    class Meta:
        model = Slot
        fields = ["description", "intents"]
        labels = {"intents": _("Tied to these intents")}
        help_texts = {"intents": _("With none ticked, every intent allows the slot.")}
        widgets = {"intents": forms.CheckboxSelectMultiple({"class": "columns"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        ties = self.fields["intents"]
        assert isinstance(ties, forms.ModelMultipleChoiceField)
        ties.queryset = self.instance.project.intents.all()
