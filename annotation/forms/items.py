"""An item's texts, as they are typed by hand. The kind says which there are."""

import json
from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.core import Json
from annotation.core.splits import SPLITS
from annotation.core.text import MAX_NAME
from annotation.files.json_text import parse_cell
from annotation.forms.editing import EditForm
from annotation.kinds.editing import Text
from annotation.projects.models import Item, Project

_LETTERS_PER_ROW = 50


class _TextField(forms.CharField):
    """A browser sends every line end as CRLF. A text that was left alone must come back as it was."""

    def __init__(self, text: str, rows: int = 1, **options: Any) -> None:
        rows = min(12, max(rows, sum(1 + len(line) // _LETTERS_PER_ROW for line in text.split("\n"))))
        super().__init__(initial=text, strip=False, widget=forms.Textarea({"rows": rows}), **options)

    def clean(self, value: Any) -> str:
        typed = _plain(super().clean(value))
        return self.initial if typed == _plain(self.initial) else typed


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


class ItemForm(EditForm, forms.Form):
    def __init__(self, data: Any, item: Item) -> None:
        super().__init__(data)
        for key, caption, text, note in item.project.kind.editing.texts(item.content):
            self.fields[key] = _TextField(text, label=f"{gettext(caption)} {note and f'({note})'}".strip())
        meta = item.envelope["meta"]
        self.fields["meta"] = _TextField(
            json.dumps(meta, ensure_ascii=False, indent=2) if meta else "",
            required=False,
            label=gettext("Metadata"),
            help_text=gettext('A JSON object, such as {"source": "log"}.'),
        )

    def clean_meta(self) -> Json | None:
        """None if it was left alone."""
        typed = self.cleaned_data["meta"]
        if typed == self.fields["meta"].initial:
            return None
        if not isinstance(meta := parse_cell(typed) if typed else {}, dict):
            raise forms.ValidationError(
                gettext("This is no JSON object. Check its quotation marks and commas.")
            )
        return meta

    @property
    def texts(self) -> dict[str, str]:
        return {name: text for name, text in self.cleaned_data.items() if name != "meta"}


def _blank_fields(blank: Iterable[Text], rows: int) -> dict[str, forms.Field]:
    return {
        key: _TextField("", rows, label=gettext(caption), help_text=note and gettext(note))
        for key, caption, _text, note in blank
    }


class NewItemForm(forms.Form):
    id = forms.CharField(
        label=_("Id"), required=False, max_length=MAX_NAME, help_text=_("Empty: one is made from the text.")
    )
    split = forms.ChoiceField(
        label=_("Split"),
        required=False,
        choices=[("", _("By the shares")), *((each, each) for each in SPLITS)],
    )

    def __init__(self, data: Any, project: Project, split: str = "") -> None:
        super().__init__(data, initial={"split": split})
        self.editing = project.kind.editing
        self.fields = _blank_fields(self.editing.BLANK, rows=len(self.editing.BLANK) + 1) | self.fields

    @property
    def record(self) -> Json:
        given = self.cleaned_data
        return self.editing.new_record(given) | {name: given[name] for name in ("id", "split") if given[name]}


class NewPartForm(forms.Form):
    prefix = "part"

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.fields = _blank_fields(project.kind.editing.BLANK_PART, rows=1)
        for field in list(self.fields.values())[1:]:
            field.required, field.widget = False, forms.TextInput()
