from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.core.text import MAX_NAME, check_name
from annotation.forms.base import as_field_error
from annotation.meaning.groups import MOST_GROUPS


class GroupingForm(forms.Form):
    count = forms.IntegerField(
        label=_("Groups"),
        required=False,
        min_value=1,
        max_value=MOST_GROUPS,
        widget=forms.NumberInput({"placeholder": _("Automatic")}),
    )
    use_encoder = forms.BooleanField(
        label=_("Use the pretrained encoder"),
        required=False,
        initial=True,
        help_text=_("It groups better, and takes some minutes for 20,000 lines without a GPU."),
    )


class SplitForm(forms.Form):
    count = forms.IntegerField(label=_("Parts"), min_value=2, max_value=50, initial=3)


class NameForm(forms.Form):
    intent = forms.CharField(max_length=MAX_NAME, help_text=_("A new intent, or one that the project has."))

    def clean_intent(self) -> str:
        with as_field_error():
            return check_name(self.cleaned_data["intent"])
