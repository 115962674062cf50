from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.core import Json
from annotation.core.problems import Problem, storable
from annotation.core.splits import SPLITS
from annotation.datasets.exporting import PLAIN, writers_of
from annotation.datasets.formats import format_names, questions_of
from annotation.datasets.previewing import Preview
from annotation.files.questions import Asked, Question
from annotation.files.sources import check_size
from annotation.forms.base import ManyFilesField, as_field_error
from annotation.kinds.protocol import TaskKind
from annotation.projects.models import MAX_OVERLAP
from annotation.quality.filtering import ItemFilter
from annotation.quality.merging import MERGE_METHODS

_MERGES = {PLAIN: _("Every annotator counts the same"), "reliability": _("Weighted by reliability")}


def _split_field(unset: Any) -> forms.ChoiceField:
    choices = [("", unset), *((split, split) for split in SPLITS)]
    return forms.ChoiceField(label=_("Split"), required=False, choices=choices)


def _check_upload(upload: UploadedFile) -> None:
    with as_field_error():
        check_size(upload.size or 0)


class UploadForm(forms.Form):
    uploads = ManyFilesField(
        label=_("Files"),
        help_text=_("The format is recognised from the content. Files may be packed with zip or gzip."),
        validators=[_check_upload],
    )
    split = _split_field(_("As the file says, else by the shares"))


class ReadingForm(forms.Form):
    """How an upload is to be read."""

    format = forms.ChoiceField(label=_("Format"), required=False)
    split = _split_field(_("As the file says, else by the shares"))
    overlap = forms.IntegerField(
        label=_("People per item"),
        help_text=_("Empty: as in the project's settings."),
        required=False,
        min_value=1,
        max_value=MAX_OVERLAP,
    )
    update = forms.BooleanField(
        label=_("Update the items that are already there"),
        help_text=_(
            "A record with a known id replaces that item's texts, final labels and metadata. Votes stay."
        ),
        required=False,
    )

    def __init__(self, data: Any, kind: TaskKind) -> None:
        super().__init__(data)
        names = [(name, name) for name in format_names([kind])]
        self.fields["format"].choices = [("", _("Recognise it")), *names]  # type: ignore[attr-defined]

    def choices(self) -> Json:
        self.is_valid()
        given = self.cleaned_data
        return {name: given.get(name) for name in ("format", "split", "overlap", "update")}


class QuestionsForm(forms.Form):
    """What the readers ask about an upload. The readers check what is chosen, so it is never bound."""

    def __init__(self, kind: TaskKind, asked: dict[str, Asked], told: dict[str, list[str]]) -> None:
        super().__init__()
        for name, question in questions_of([kind]).items():
            if name in asked or name in told:  # a choice stays while an earlier fault stops the reading
                self.fields[name] = _question_field(
                    question, asked.get(name, Asked({}, [])), told.get(name, [])
                )

    @staticmethod
    def told_in(data: Any, kind: TaskKind) -> dict[str, list[str]]:
        given = {name: list(filter(None, data.getlist(name))) for name in questions_of([kind])}
        return {name: list(map(storable, values)) for name, values in given.items() if values}


def _question_field(question: Question, asked: Asked, told: list[str]) -> forms.Field:
    captions = {value: gettext(caption) for value, caption in question.choices.items()} | asked.found
    captions |= {value: value for value in told if value not in captions}
    default = ", ".join(captions.get(value, value) for value in asked.default)
    recognised = default and gettext("Recognised: {choice}").format(choice=default)
    shared: Json = {"label": gettext(question.label), "required": False}
    if question.is_typed:
        return forms.CharField(initial=",".join(told), help_text="" if told else recognised[:300], **shared)
    if question.many:
        return forms.MultipleChoiceField(
            choices=list(captions.items()),
            initial=told,
            widget=forms.CheckboxSelectMultiple,
            help_text="" if told else recognised,
            **shared,
        )
    unset = recognised or gettext("Choose one")
    return forms.ChoiceField(choices=[("", unset), *captions.items()], initial=told[-1:], **shared)


def chosen_columns(data: Any, recognised: Preview, earlier: dict[str, str]) -> dict[str, str]:
    """The columns that the researcher gave another role. A choice made for another table lapses."""
    if not data:
        roles = [earlier.get(column.key) for column in recognised.columns]
    elif data.get("table") == table_signature(recognised):
        roles = [data.get(f"column-{index}") for index in range(len(recognised.columns))]
    else:
        return {}
    pairs = zip(recognised.columns, roles, strict=True)
    return {column.key: role for column, role in pairs if role in recognised.roles and role != column.role}


def table_signature(shown: Preview) -> str:
    return " ".join([*shown.roles, *(column.key.encode().hex()[:20] for column in shown.columns)])


class PoolForm(forms.Form):
    pool = forms.FileField(
        label=_("Pool of utterances"),
        help_text=_(
            "A sentence or a dialogue on each line. Without one, the logs' own replies are the pool."
        ),
        required=False,
        validators=[_check_upload],
    )


class DownloadForm(forms.Form):
    format = forms.ChoiceField(label=_("Format"), required=False)
    split = _split_field(_("All"))
    merge = forms.ChoiceField(
        label=_("Merging of answers"),
        required=False,
        choices=[(method, _MERGES.get(method, method)) for method in MERGE_METHODS],
    )
    filter = forms.CharField(
        required=False,
        widget=forms.HiddenInput,
        help_text="The query string of `items/`, such as `intent=Weather&status=labelled`.",
    )

    def __init__(self, data: Any, kind: TaskKind) -> None:
        super().__init__(data, auto_id="download_%s")
        titles = [(name, gettext(writer.title)) for name, writer in writers_of(kind).items()]
        self.fields["format"].choices = titles  # type: ignore[attr-defined]

    def clean_filter(self) -> str:
        try:
            return ItemFilter.parse(self.cleaned_data["filter"]).query
        except Problem as problem:  # with its place, which is the field within the filter
            raise forms.ValidationError(problem.render(gettext)) from None

    def wanted(self) -> tuple[str, str, str, str]:
        given = self.cleaned_data
        return given["format"] or "native", given["split"], given["merge"] or PLAIN, given["filter"]
