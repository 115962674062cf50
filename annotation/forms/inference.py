from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.core.text import check_text
from annotation.forms.base import as_field_error

MOST_TURNS = 40


class SayForm(forms.Form):
    earlier = forms.JSONField(required=False)
    # Not a CharField, which would trim the text and has its own words for a NUL.
    text = forms.Field(label=_("Utterance"))

    def clean_earlier(self) -> list[str]:
        turns: Any = self.cleaned_data["earlier"] or []
        if not (isinstance(turns, list) and all(isinstance(turn, str) for turn in turns)):
            raise forms.ValidationError(gettext("This must be a list."))
        with as_field_error():
            return [check_text(turn) for turn in turns[-MOST_TURNS:]]

    def clean_text(self) -> str:
        with as_field_error():
            return check_text(self.cleaned_data["text"])


class ThresholdForm(forms.Form):
    threshold = forms.FloatField(
        label=_("Unsure below"),
        min_value=0,
        max_value=1,
        help_text=_(
            "A probability from 0 to 1. At 0, no prediction is unsure. Click a point of the chart to "
            "fill it in."
        ),
    )
