from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from annotation.evaluation.outside import MAX_NAME
from annotation.evaluation.studies import MAX_SEEDS
from annotation.forms.base import ManyFilesField, OptionsForm, as_field_error
from annotation.kinds.model_spec import DEFAULT_PRESET, ModelSpec
from annotation.kinds.vector_params import PRESETS
from annotation.projects.models import Project
from annotation.training.recipes import MAX_SEED
from annotation.training.vectors import require_free_name, vectors_for


def _vectors_field(project: Project) -> forms.Field:
    without = _("Default: built-in vectors for Japanese, otherwise learnt from the training text")
    return forms.ModelChoiceField(
        vectors_for(project), label=_("Word vectors"), required=False, empty_label=without
    )


class ParamsForm(OptionsForm):
    def __init__(self, data: Any, current: Any) -> None:
        super().__init__(data, current)
        if "encoder" in self.fields:
            self.fields["encoder"].widget = forms.Select(choices=[(name, name) for name in settings.ENCODERS])


class RunForm(forms.Form):
    """What a run needs beside its model's parameters."""

    seed = forms.IntegerField(
        label=_("Seed"),
        initial=0,
        min_value=0,
        max_value=MAX_SEED,
        help_text=_("On a CPU, a seed repeats its result."),
    )

    def __init__(self, data: Any, files: Any, project: Project, spec: ModelSpec) -> None:
        super().__init__(data, files or None, prefix="run")
        if spec.takes_vectors:
            self.fields["vectors"] = _vectors_field(project)
        if spec.takes_corpus:
            self.fields["corpus"] = forms.FileField(
                label=_("Unlabelled dialogues (optional)"),
                required=False,
                help_text=_("JSON Lines with “turns”. This project's dev and test dialogues are taken out."),
            )


class OutsideForm(forms.Form):
    name = forms.CharField(label=_("Name of the system"), max_length=MAX_NAME)
    file = forms.FileField(
        label=_("File"),
        help_text=_("JSON Lines with a prediction for every labelled test item. Those for dev are optional."),
    )


class StudyForm(forms.Form):
    preset = forms.ChoiceField(
        label=_("Preset"),
        choices=[(name, name) for name in PRESETS],
        initial=DEFAULT_PRESET,
        help_text=_("The paper's own sizes want a GPU."),
    )
    seeds = forms.IntegerField(
        label=_("Seeds"),
        initial=1,
        min_value=1,
        max_value=MAX_SEEDS,
        help_text=_("Several give a mean and a spread."),
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.fields["vectors"] = _vectors_field(project)


class _VectorsForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)

    def __init__(self, data: Any, files: Any, project: Project) -> None:
        """Two of these share a page, so each is bound only to its own submission."""
        is_sent = f"{self.prefix}-name" in data
        super().__init__(data if is_sent else None, files if is_sent else None)
        self.project = project

    def clean_name(self) -> str:
        with as_field_error():
            require_free_name(self.cleaned_data["name"], self.project)
        return self.cleaned_data["name"]


class TrainVectorsForm(_VectorsForm):
    prefix = "train"
    corpora = ManyFilesField(
        label=_("Corpus"),
        help_text=_("One sentence a line, chats in JSON, or LINE’s talks; gzipped, zipped or not."),
    )


class AddVectorsForm(_VectorsForm):
    prefix = "add"
    file = forms.FileField(label=_("File"), help_text=_("word2vec's text or binary format; gzipped or not."))
