from typing import Any

from django import forms

from annotation.assistance.held_out import HELD_OUT
from annotation.assistance.models import Options
from annotation.forms.editing import EditForm


class AssistanceForm(EditForm, forms.ModelForm):
    class Meta:
        model = Options
        fields = ["suggest", "active_learning", "quiet_retrains", "retrain_every"]

    def __init__(self, data: Any, options: Options) -> None:
        super().__init__(data, instance=options)
        if not options.project.kind.suggestions:
            del self.fields["suggest"]


class NextForm(forms.Form):
    count = forms.IntegerField(min_value=1, max_value=1_000_000, initial=100)


class SampleForm(forms.Form):
    split = forms.ChoiceField(choices=[(split, split) for split in HELD_OUT])
