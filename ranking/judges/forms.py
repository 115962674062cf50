"""A request for judgments, from the page, the API or the command."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.core.text import check_text
from annotation.forms.base import as_field_error
from annotation.projects.models import Project
from annotation.training.runs import finished_runs
from ranking.judges.llm.endpoints import endpoint_names
from ranking.judges.models import MAX_JUDGE_NAME, Source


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
        given = [name for name in Source.values if self.cleaned_data.get(name) not in (None, "")]
        if not self.errors and len(given) != 1:
            raise forms.ValidationError(_("Give one of a file, a run and an endpoint."))
        return self.cleaned_data


class OneSourceForm(JudgeForm):
    """As the page shows it: with the fields of one source, and its choices."""

    def __init__(self, data: Any, files: Any, project: Project, source: str, initial: dict[str, str]) -> None:
        super().__init__(data, files, initial=initial)
        self.fields = {name: self.fields[name] for name in ("name", source, "replace", "retry")}
        self.fields[source].required = True
        self.choices: list[tuple[object, str]] = [(name, name) for name in endpoint_names()]
        if source == Source.RUN:
            self.choices = [(run.pk, run.title) for run in finished_runs(project)]
        if source != Source.FILE:
            self.fields[source].widget = forms.Select(choices=self.choices)
        if source != Source.LLM:
            del self.fields["retry"]
