from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.domain.model_spec import ModelSpec
from annotation.training.models import Vectors
from annotation.training.runs import MAX_SEED


class RunForm(forms.Form):
    """What a run needs beside its model's parameters."""

    vectors = forms.ModelChoiceField(
        Vectors.objects.order_by("name"),
        label=_("Word vectors"),
        required=False,
        empty_label=_("From the training text"),
    )
    seed = forms.IntegerField(
        label=_("Seed"),
        initial=0,
        min_value=0,
        max_value=MAX_SEED,
        help_text=_("On a CPU, a seed repeats its result."),
    )

    def __init__(self, data: Any, spec: ModelSpec) -> None:
        super().__init__(data, prefix="run")
        if not spec.takes_vectors:
            del self.fields["vectors"]
