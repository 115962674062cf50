from pathlib import PurePath

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.core.text import MAX_NAME
from annotation.files.sources import Source
from annotation.jobs import storage
from annotation.projects.models import Project
from nlu.dictionaries import reading, storing


class DictionaryForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        help_text=_(
            "CSV, TSV or xlsx with the columns slot, phrase and, optionally, value. "
            "Or Rasa's YAML with lookup tables and synonyms."
        ),
    )
    slot = forms.CharField(
        label=_("Slot (optional)"),
        required=False,
        max_length=MAX_NAME,
        help_text=_("For a plain list with one phrase a line."),
    )
    replace = forms.BooleanField(label=_("Replace the earlier files of this name"), required=False)

    def save(self, project: Project) -> storing.Added:
        given = self.cleaned_data
        with storage.scratch() as folder:
            with (folder / "file").open("wb") as copy:
                copy.writelines(given["file"].chunks())
            phrases = reading.read_file(Source(folder / "file", given["file"].name), given["slot"])
        return storing.add(project, PurePath(given["file"].name).name, phrases, given["replace"])
