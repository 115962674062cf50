"""A request for judgments, from the page, the API or the command."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.core.text import check_text
from annotation.forms.base import as_field_error
from ranking.judges.models import MAX_JUDGE_NAME

SOURCES = ("file", "run", "llm")


class JudgeForm(forms.Form):
    name = forms.CharField(
        label=_("Name of the judge"),
        max_length=MAX_JUDGE_NAME,
        help_text=_("A name that is in use adds to that judge."),
    )
    file = forms.FileField(
        label=_("File"), required=False, help_text=_("JSON Lines with grades or scores for the candidates.")
    )
    run = forms.IntegerField(label=_("Run"), required=False, min_value=0, max_value=10**15)
    llm = forms.CharField(
        label=_("Endpoint"), required=False, help_text=_("One of those that the operator has named.")
    )
    replace = forms.BooleanField(
        label=_("Replace the judge of this name, and delete its judgments"), required=False
    )
    retry = forms.BooleanField(label=_("Ask again where the answer could not be read"), required=False)

    def clean_name(self) -> str:
        with as_field_error():
            return check_text(self.cleaned_data["name"])

    def clean(self) -> dict[str, Any]:
        given = [name for name in SOURCES if self.cleaned_data.get(name) not in (None, "")]
        if not self.errors and len(given) != 1:
            raise forms.ValidationError(_("Give one of a file, a run and an endpoint."))
        return self.cleaned_data
