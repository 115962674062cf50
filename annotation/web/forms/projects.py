from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.domain import Json
from annotation.domain.files import MAX_MEGABYTES
from annotation.domain.splits import SPLITS
from annotation.projects.kinds import all_kinds
from annotation.projects.models import Project, Role
from annotation.web.forms.base import ManyFilesField


class NewProjectForm(forms.ModelForm):
    kind_name = forms.ChoiceField(
        label=_("Task"),
        widget=forms.RadioSelect,
        choices=lambda: [
            (name, f"{gettext(kind.title)} — {gettext(kind.summary)}") for name, kind in all_kinds().items()
        ],
    )

    class Meta:
        model = Project
        fields = ["name", "slug", "kind_name", "guideline"]


class SettingsForm(forms.ModelForm):
    train_share = forms.IntegerField(label=_("Train %"), min_value=0, max_value=100)

    class Meta:
        model = Project
        fields = ["name", "guideline", "overlap", "lease_minutes", "dev_share", "test_share"]

    def __init__(self, data: Any, instance: Project) -> None:
        super().__init__(data, instance=instance, initial={"train_share": instance.train_share})

    def clean(self) -> Json:
        super().clean()
        if not self.errors:
            held_out = self.cleaned_data["dev_share"] + self.cleaned_data["test_share"]
            total = held_out + self.cleaned_data.get("train_share", max(0, 100 - held_out))
            if total != 100:
                self.add_error(
                    "test_share", gettext("The shares add up to {total}, not to 100.").format(total=total)
                )
        return self.cleaned_data


class InvitationForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
    days = forms.IntegerField(label=_("Days it stays valid"), initial=7, min_value=1, max_value=365)


class UploadForm(forms.Form):
    uploads = ManyFilesField(
        label=_("Files"),
        help_text=_(
            "Native records (JSON Lines), DBDC logs, or seq.in with seq.out and label; zip and gzip too."
        ),
    )
    split = forms.ChoiceField(
        label=_("Split"),
        required=False,
        choices=[("", _("As the file says, else by the shares")), *((split, split) for split in SPLITS)],
    )

    def clean_uploads(self) -> list[UploadedFile]:
        uploads = self.cleaned_data["uploads"]
        if any(upload.size > MAX_MEGABYTES * 2**20 for upload in uploads):
            message = gettext("The file holds more than {limit} MB. Split it into parts.")
            raise forms.ValidationError(message.format(limit=MAX_MEGABYTES))
        return uploads


class DownloadForm(forms.Form):
    split = forms.ChoiceField(
        label=_("Split"), required=False, choices=[("", _("All")), *((split, split) for split in SPLITS)]
    )
